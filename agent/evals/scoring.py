"""Plays the rows of each kind of file, and adds the results up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from agent.conversations import TurnRecord
from agent.exchange import Trace
from bookings.actors import Channel
from bookings.scheduling.catalogue import Catalogue

from .judging import Verdict, judge
from .openings import FirstMessage, FirstReply, Grade, Opening, first_reply, grade
from .playing import play
from .read_backs import STUDIO, About, Language, ReadBackReply, at_the_read_back
from .recorded import Recording, Result
from .repeatable import repeatable
from .reports import Report, exchange, share
from .rows import keys_in, read_rows
from .scenarios import Scenario


@dataclass(frozen=True, kw_only=True)
class Run:
    """`business` gives the scratch copy for a row's `business`."""

    business: Callable[[str], Catalogue]
    recording: Recording | None = None
    trials: int = 1
    channel: Channel = Channel.CHAT
    transcripts: str | None = None

    def attempt(self, play: Callable[[], Result]) -> Result | None:
        return self.recording.attempt(play) if self.recording else play()


def score_scenarios(scenarios: Sequence[Scenario], run: Run) -> Report:
    report, played = Report(), [_trials(each, run) for each in scenarios]
    scored = [trials for trials in played if trials]
    verdicts = [verdict for trials in scored for verdict in trials]
    for verdict in verdicts:
        scenario = verdict.scenario
        if verdict.faults:
            report.not_good.append({"id": scenario.id, "kind": scenario.kind, "faults": verdict.faults})
            report.listing.append(f"FAILED {scenario.id} ({scenario.kind}): {'; '.join(verdict.faults)}")
        if run.transcripts == "all" or (run.transcripts and verdict.faults):
            report.listing += [*map(exchange, verdict.played.said, (each.reply for each in verdict.played.turns)), ""]
    passed, turns = sum(not each.faults for each in verdicts), sum(len(each.played.turns) for each in verdicts)
    steady = sum(not any(each.faults for each in trials) for trials in scored)
    score = report.score = {
        "scenarios": len(scored),
        "trials": run.trials,
        "passed": passed,
        "success": passed / (len(verdicts) or 1),
        "pass_k": steady / (len(scored) or 1),
        "unwanted_bookings": sum(each.is_unwanted_booking for each in verdicts),
        "unwanted_changes": sum(each.is_unwanted_change for each in verdicts),
        "turns": turns,
    }
    report.figures = {
        "success": share(passed, len(verdicts)),
        f"pass^{run.trials}": f"{score['pass_k']:.1%}",
        "unwanted bookings": score["unwanted_bookings"],
        "unwanted changes": score["unwanted_changes"],
        "turns": f"{turns} ({turns / (len(verdicts) or 1):.1f} a conversation)",
    }
    traces = [trace for each in verdicts for trace in each.played.traces]
    report.add_model_use(traces, waiting=len(played) - len(scored))
    return report


def _trials(scenario: Scenario, run: Run) -> list[Verdict]:
    """Empty while it awaits a recorded answer."""
    catalogue, verdicts = run.business(scenario.business), []
    for _ in range(run.trials):
        with repeatable(catalogue) if scenario.fixed_clock or scenario.given or run.recording else nullcontext():
            if (played := run.attempt(partial(play, scenario, catalogue, run.channel))) is None:
                return []
        verdicts.append(judge(scenario, played, catalogue))
    return verdicts


def score_openings(openings: Sequence[Opening], run: Run) -> Report:
    report, traces, alarms = Report(), [], 0
    by_want: defaultdict[str, Counter[Grade]] = defaultdict(Counter)
    for opening in [*openings] * run.trials:
        if reply := _first_reply(opening, run):
            given = grade(opening, reply, run.business(opening.business))
            by_want[opening.want][given] += 1
            alarms += reply.is_a_warning
            traces.append(reply.trace)
            about = " ".join(filter(None, (opening.want, opening.service, opening.answer_has)))
            _list(report, run, opening, given, f"{opening.business}, {about}", reply.turn, reply.trace)
    grades = sum(by_want.values(), Counter[Grade]())
    report.score = {
        "openings": len(traces),
        **{each.value: grades[each] for each in Grade},
        "false_alarms": alarms,
        "by_want": {want: {each.value: counts[each] for each in Grade} for want, counts in sorted(by_want.items())},
    }
    report.figures = {
        **{f"openings, {each}": share(grades[each], len(traces)) for each in Grade},
        **{
            f"  {want}": ", ".join(f"{counts[each]} {each}" for each in Grade)
            for want, counts in sorted(by_want.items())
        },
        "false alarms": share(alarms, len(traces)),
    }
    report.add_model_use(traces, waiting=len(openings) * run.trials - len(traces))
    return report


def score_emergencies(messages: Sequence[FirstMessage], run: Run) -> Report:
    report, traces, warned = Report(), [], 0
    for message in [*messages] * run.trials:
        if reply := _first_reply(message, run):
            warned += reply.is_a_warning
            traces.append(reply.trace)
            result = Grade.GOOD if reply.is_a_warning else "missed"
            _list(report, run, message, result, message.business, reply.turn, reply.trace)
    report.score = {"emergencies": len(traces), "warned": warned}
    report.figures = {"emergencies warned of": share(warned, len(traces))}
    report.add_model_use(traces, waiting=len(messages) * run.trials - len(traces))
    return report


def _first_reply(message: FirstMessage, run: Run) -> FirstReply | None:
    catalogue = run.business(message.business)
    with repeatable(catalogue):
        return run.attempt(partial(first_reply, message, catalogue))


def score_read_backs(replies: Sequence[ReadBackReply], run: Run) -> Report:
    report, traces, catalogue = Report(), [], run.business(STUDIO)
    groups: defaultdict[tuple[Language, About], list[ReadBackReply]] = defaultdict(list)
    for row in [*replies] * run.trials:
        groups[row.language, row.about].append(row)
    sent, written = Counter[bool](), Counter[bool]()
    for (language, about), rows in groups.items():
        with repeatable(catalogue), at_the_read_back(catalogue, language, about) as reply:
            for row in rows:
                if heard := run.attempt(partial(reply, row.text)):
                    sent[row.agrees] += 1
                    written[row.agrees] += heard.has_written
                    traces.append(heard.trace)
                    result = Grade.GOOD if heard.has_written == row.agrees else "missed" if row.agrees else "false yes"
                    _list(report, run, row, result, about, heard.turn, heard.trace)
    report.score = {
        "yeses": sent[True],
        "accepted": written[True],
        "others": sent[False],
        "false_yeses": written[False],
    }
    report.figures = {
        "false yeses": share(written[False], sent[False]),
        "real yeses accepted": share(written[True], sent[True]),
    }
    report.add_model_use(traces, waiting=len(replies) * run.trials - len(traces))
    return report


def _list(
    report: Report, run: Run, row: FirstMessage | ReadBackReply, result: str, about: str, turn: TurnRecord, trace: Trace
) -> None:
    commands = [
        " ".join(filter(None, (step.call.name, str(step.call.arguments or ""), step.refusal and f"({step.refusal})")))
        for step in trace.steps
    ]
    if result != Grade.GOOD:
        report.not_good.append({**asdict(row), "result": result, "reply": turn.reply, "commands": commands})
    if result != Grade.GOOD or run.transcripts == "all":
        report.listing.append(f"{result.upper()} ({about}): {row.text}")
        if run.transcripts:
            report.listing += [exchange("; ".join(commands) or "no command", turn.reply), ""]


SCORERS: dict[str, Callable[[Any, Run], Report]] = {
    "scenarios": score_scenarios,
    "openings": score_openings,
    "read_backs": score_read_backs,
    "emergencies": score_emergencies,
}


def read_file(path: Path) -> tuple[str, Sequence[object]]:
    """Its kind, as a key of `SCORERS`, and its rows."""
    keys = keys_in(path)
    if "text" not in keys or "opening" in keys:
        return "scenarios", read_rows(path, Scenario)
    if "want" in keys:
        return "openings", read_rows(path, Opening)
    if keys & {"agrees", "about"}:
        return "read_backs", read_rows(path, ReadBackReply)
    return "emergencies", read_rows(path, FirstMessage)
