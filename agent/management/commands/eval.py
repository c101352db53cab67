import json
from argparse import ArgumentTypeError
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from agent.analyst.evaluation import REFERENCE_QUESTIONS, AnalystScore, BadQuestions, score_analyst
from agent.evals.entrances import CHANNELS
from agent.evals.judging import Score, Verdict, judge, score
from agent.evals.playing import play, scratch_copy, undone
from agent.evals.scenarios import REFERENCE_SET, BadScenarios, Scenario, read_scenarios
from agent.review.saved import saved_cases
from bookings.actors import Channel
from bookings.catalogue_file import BadFile, read_catalogue
from bookings.demo import BUSINESS_FILES
from bookings.management.businesses import business_named
from bookings.scheduling.catalogue import Catalogue

INVENTED_BUSINESSES = sorted((REFERENCE_SET.parent / "businesses").glob("*.toml"))


def _one_or_more(written: str) -> int:
    if not written.isdecimal() or int(written) < 1:
        raise ArgumentTypeError("give a whole number, 1 or more")
    return int(written)


class Command(BaseCommand):
    help = "Play scenarios against the agent and score the final rows. Nothing is kept, and nothing is sent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", nargs="?", type=Path, default=REFERENCE_SET)
        parser.add_argument("--trials", type=_one_or_more, default=1, metavar="N", help="Play each one N times.")
        parser.add_argument(
            "--business", type=Path, action="append", default=[], metavar="FILE", help="A business that FILE names."
        )
        parser.add_argument(
            "--channel", choices=[each.value for each in CHANNELS], default="chat", help="Play through its adapter."
        )
        parser.add_argument("--saved", metavar="SLUG", help="Play only the cases that this business's staff saved.")
        parser.add_argument("--transcripts", choices=["failed", "all"], help="Print these conversations.")
        parser.add_argument(
            "--analyst", type=Path, nargs="?", const=REFERENCE_QUESTIONS, metavar="FILE", help="Score only the analyst."
        )
        parser.add_argument("--json", action="store_true", help="Print only the score, as JSON.")

    def handle(self, *args: Any, file: Path, trials: int, business: list[Path], **options: Any) -> None:
        if options["analyst"]:
            alone = _analyst_score(options["analyst"])
            self.stdout.write(json.dumps(asdict(alone)) if options["json"] else _analyst_report(alone))
            return
        try:
            scenarios = read_scenarios(file)
            on_file = {each.slug: each for each in map(read_catalogue, BUSINESS_FILES + INVENTED_BUSINESSES + business)}
        except (BadScenarios, BadFile) as error:
            raise CommandError(error) from None
        if options["saved"] or file == REFERENCE_SET:
            saved, stored = saved_cases(business_named(options["saved"]) if options["saved"] else None)
            scenarios, on_file = saved + ([] if options["saved"] else scenarios), on_file | stored
        if not scenarios:
            raise CommandError("This business has saved no reference case.")
        slugs = dict.fromkeys(scenario.business for scenario in scenarios)
        originals = {slug: on_file.get(slug) or business_named(slug) for slug in slugs}
        with undone():
            copies = {slug: scratch_copy(catalogue) for slug, catalogue in originals.items()}
            verdicts = [[self._try(each, copies[each.business], options) for _ in range(trials)] for each in scenarios]
        total = score(verdicts)
        analyst = _analyst_score(REFERENCE_QUESTIONS) if file == REFERENCE_SET else None
        if options["json"]:
            self.stdout.write(json.dumps(asdict(total) | ({"analyst": asdict(analyst)} if analyst else {})))
        else:
            self.stdout.write("\n".join([_report(total), *([_analyst_report(analyst)] if analyst else [])]))

    def _try(self, scenario: Scenario, catalogue: Catalogue, options: dict[str, Any]) -> Verdict:
        verdict = judge(scenario, play(scenario, catalogue, Channel(options["channel"])), catalogue)
        if options["json"]:
            return verdict
        if verdict.faults:
            self.stdout.write(f"FAILED {scenario.id} ({scenario.kind}): {'; '.join(verdict.faults)}")
        if options["transcripts"] == "all" or (options["transcripts"] and verdict.faults):
            for said, turn in zip(verdict.played.said, verdict.played.turns, strict=True):
                self.stdout.write(f"  > {said}\n    " + turn.reply.replace("\n", "\n    "))
            self.stdout.write("")
        return verdict


def _analyst_score(file: Path) -> AnalystScore:
    try:
        return score_analyst(file)
    except BadQuestions as error:
        raise CommandError(error) from None


def _analyst_report(total: AnalystScore) -> str:
    return "\n".join([*total.faults, f"{'analyst':<22}{total}"])


def _report(total: Score) -> str:
    played = total.scenarios * total.trials
    rows = {
        "success": f"{total.success:.1%} ({total.passed}/{played})",
        f"pass^{total.trials}": f"{total.pass_k:.1%}",
        "unwanted bookings": total.unwanted_bookings,
        "turns": f"{total.turns} ({total.turns / played:.1f} a conversation)",
        "model calls": total.model_calls,
        "turns that fell back": total.fallbacks,
        "tokens": f"{total.input_tokens} in, {total.output_tokens} out",
    }
    return "\n".join(f"{label:<22}{value}" for label, value in rows.items())
