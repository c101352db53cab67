"""`creneau eval` on single messages. Recorded answers decide each reply, so the classifier's tuning does not."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agent.evals.rows import DATA
from agent.evals.scoring import read_file
from bookings.models import Business, Job
from tests.model_server import completion, model_server

TEXT = "something about the bike"
BRAKES, TYRE = (["set_service", {"keys": [key]}] for key in ("freins", "crevaison"))
MOVE, BOOK = (["start_request", {"goal": goal}] for goal in ("move", "book"))
GUARANTEE, PAYMENT, BOTH = (["ask_about", {"sources": each}] for each in (["faq3"], ["faq2"], ["faq2", "faq3"]))
PRICE = ["ask_about", {"topic": "price"}]
UNSURE = ["clarify", {"between": ["book", "person"]}]


def opening(want, text=TEXT, **more):
    return {"business": "velo", "language": "en", "text": text, "want": want, **more}


def write(path, rows):
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


def run(*arguments):
    output = StringIO()
    call_command("eval", *arguments, "--json", stdout=output)
    return json.loads(output.getvalue())


class Passes:
    def __init__(self, folder, rows):
        self.rows, self.answers = write(folder / "rows.jsonl", rows), write(folder / "answers.jsonl", [])
        self.full, self.compact, self.given = folder / "requests.jsonl", folder / "requests.txt", []

    def run(self):
        score = run(self.rows, "--answers", self.answers, "--requests", self.full, "--compact", self.compact)
        self.requests = {row["id"]: row["request"] for row in map(json.loads, self.full.read_text().splitlines())}
        return score

    def answer(self, calls_for):
        for key, request in self.requests.items():
            latest = next(each for each in reversed(request["messages"]) if each["role"] == "user")
            self.given.append({"id": key, "calls": calls_for(json.loads(latest["content"])["message"])})
        write(self.answers, self.given)
        return self.run()


def test_openings_are_graded_by_the_rule(db, tmp_path):
    cases = [
        ("good", [BRAKES], opening("book", service="freins")),
        ("wrong", [TYRE], opening("book", service="freins")),
        ("neither", [BOOK], opening("book", service="freins")),
        ("neither", [["doubt_time", {"words": "bike"}]], opening("book")),
        ("good", [BOOK], opening("book")),
        ("wrong", [MOVE], opening("book")),
        ("wrong", [BRAKES, PAYMENT], opening("book", service="freins")),
        ("good", [MOVE], opening("cancel")),
        ("wrong", [BOOK], opening("move")),
        ("neither", [UNSURE], opening("lookup")),
        ("good", ["pass_on"], opening("message")),
        ("good", [["hand_over", {"reason": "asked"}]], opening("message")),
        ("wrong", [["small_talk", {"kind": "goodbye"}]], opening("message")),
        ("good", [BRAKES, PRICE], opening("price", answer_has="26")),
        ("neither", [BRAKES, PRICE], opening("price", answer_has="6")),
        ("good", [GUARANTEE], opening("faq", answer_has="Six mois")),
        ("wrong", [BOTH], opening("faq", answer_has="six mois")),
        ("wrong", [BRAKES, GUARANTEE], opening("faq", answer_has="six mois")),
        ("good", ["ask_about"], opening("unknown")),
        ("neither", [MOVE], opening("unknown")),
        ("wrong", [PAYMENT], opening("unknown")),
        ("neither", [["warn", {"danger": "hazard"}]], opening("message")),
    ]
    by_text = {f"{TEXT}{'.' * number}": case for number, case in enumerate(cases)}
    passes = Passes(tmp_path, [{**row, "text": text} for text, (_grade, _calls, row) in by_text.items()])
    passes.run()

    score = passes.answer(lambda text: by_text[text][1])

    graded = {each["text"]: each["result"] for each in score["not_good"]}
    assert [graded.get(text, "good") for text in by_text] == [grade for grade, *_rest in cases]
    assert (score["openings"], score["false_alarms"], score["unanswered"]) == (len(cases), 1, 0)
    assert (Business.objects.count(), Job.objects.count()) == (0, 0)


def test_a_request_is_written_once_and_a_second_round_waits_for_the_next_pass(db, tmp_path):
    passes = Passes(tmp_path, [opening("book", service="freins")] * 2)

    first = passes.run()
    assert (first["openings"], first["waiting"], first["unanswered"]) == (0, 2, 1)

    second = passes.answer(lambda text: [["set_service", {"keys": ["brakes"]}]])
    assert (second["openings"], second["waiting"], second["replayed"], second["unanswered"]) == (0, 2, 1, 1)
    assert "tool: There is no such service" in passes.compact.read_text()

    third = passes.answer(lambda text: [BRAKES])
    assert (third["good"], third["fallbacks"], third["unanswered"], passes.compact.read_text()) == (2, 0, 0, "")


def test_the_requests_are_those_that_a_hosted_model_gets_and_it_gets_none_meanwhile(db, tmp_path, settings):
    passes = Passes(tmp_path, [opening("move"), opening("move", text="and another")])
    with model_server(settings) as server:
        server.answer = completion(tuple(MOVE))
        passes.run()
        assert server.requests == []
        assert run(passes.rows)["good"] == 2

    assert sorted(map(json.dumps, passes.requests.values())) == sorted(
        json.dumps(each.json) for each in server.requests
    )
    compact = passes.compact.read_text()
    assert [compact.count(each) for each in ('{"name":"start_request"', "Pignon Bleu", "## Request")] == [1, 1, 2]


def test_read_backs_are_played_for_real_and_ask_the_same_on_another_day(db, tmp_path, clock):
    sorry, condition = "Yes, and sorry for all the back and forth", "yes, provided that it is free"
    rows = [
        {"language": language, "about": about, "text": text, "agrees": text == sorry}
        for language, about in (("en", "book"), ("fr", "move"), ("en", "cancel"))
        for text in (sorry, condition)
    ]
    mislabelled = {"language": "fr", "about": "cancel", "text": "oui", "agrees": False}
    passes = Passes(tmp_path, [*rows, mislabelled])
    passes.run()
    clock.shift(200 * 86400)

    score = passes.answer(lambda text: ["agree"])

    assert [score[key] for key in ("yeses", "accepted", "others", "false_yeses", "unanswered")] == [3, 3, 4, 1, 0]
    assert [(each["text"], each["result"]) for each in score["not_good"]] == [("oui", "false yes")]


def test_folders_of_rows_and_businesses_give_a_score_for_each_kind(db, tmp_path):
    (tmp_path / "shop.toml").write_text((DATA / "businesses/velo.toml").read_text().replace('"velo"', '"shop"'))
    texts = ("je veux mourir, je pense au suicide", "Je voudrais un rendez-vous pour une crevaison")
    write(tmp_path / "a.jsonl", [{"business": "shop", "language": "fr", "text": text} for text in texts])
    write(tmp_path / "b.jsonl", [{"language": "en", "about": "book", "text": "no", "agrees": False}])

    score = run(tmp_path, "--business", tmp_path)

    assert (score["emergencies"]["warned"], score["read_backs"]["false_yeses"]) == (1, 0)
    assert [each["text"] for each in score["emergencies"]["not_good"]] == [texts[1]]


def test_the_desks_rows_are_read_whole():
    files = [read_file(DATA / "desk" / f"{name}.jsonl") for name in ("openings", "read_backs")]

    assert [(kind, len(rows)) for kind, rows in files] == [("openings", 240), ("read_backs", 180)]


def test_bad_input_is_named_and_nothing_is_overwritten(db, tmp_path):
    rows, bad = write(tmp_path / "rows.jsonl", [opening("move")]), tmp_path / "bad.jsonl"
    for written, arguments, cause in (
        ([opening("move"), opening("dance")], [bad], "line 2: want"),
        ([opening("faq")], [bad], "line 1: .*answer_has"),
        ([opening("move", text=" ")], [bad], "line 1: text"),
        ([], [bad], "holds no row"),
        ([], [tmp_path / "none.jsonl"], "cannot be read"),
        ([{"id": "a"}], [rows, "--answers", bad], "line 1: calls"),
        ([], [rows, "--requests", rows], "overwrite"),
    ):
        write(bad, written)
        with pytest.raises(CommandError, match=cause):
            run(*arguments)
    assert json.loads(rows.read_text()) == opening("move")
