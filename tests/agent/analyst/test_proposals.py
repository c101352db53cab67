import io
import json
from collections import Counter
from datetime import date
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from agent.analyst.built_in.likeness import phrasings
from agent.analyst.built_in.plans import built_ins
from agent.analyst.built_in.reading import plan_for
from agent.analyst.models import Question
from agent.analyst.proposing import propose
from bookings.tenancy import scope
from tests.bookings.api.calling import Api, ok, problem
from tests.office import office_client

TODAY = date(2027, 3, 17)
LOOSE, PROPOSED = "how many bailed this month?", "Cancellations, from 2027-03-01 to 2027-03-31"


def proposed(text, business):
    proposal = propose(text, business, TODAY)
    return proposal and proposal.question


def test_every_built_in_question_can_be_proposed_in_words_that_mean_it(clinic):
    keys = [each.key for each in built_ins() if not each.ranks]
    for language in ("en", "fr"):
        assert [plan_for(phrasings()[key][language][0], clinic, TODAY).question.key for key in keys] == keys


@pytest.mark.parametrize(
    ("text", "group", "rank", "first"),
    [
        ("What was our best day last week?", "day", "most", date(2027, 3, 8)),
        ("Quel a été le meilleur jour de la semaine dernière ?", "day", "most", date(2027, 3, 8)),
        ("Quelle a été notre meilleure journée la semaine dernière ?", "day", "most", date(2027, 3, 8)),
        ("worst month this year", "month", "least", date(2027, 1, 1)),
        ("Who was the best in February?", "technician", "most", date(2027, 2, 1)),
    ],
)
def test_the_best_of_anything_is_by_revenue(clinic, text, group, rank, first):
    plan = plan_for(text, clinic, TODAY)
    assert (plan.question.key, plan.groups, plan.rank, plan.period.first) == ("best", (group,), rank, first)


def test_a_proposal_keeps_the_period_filters_and_groups(clinic, stand_in_encoder):
    expected = {
        "how many bailed for Karim yesterday": "Cancellations, Karim, on 2027-03-16",
        "combien de séances ont sauté par semaine en février": "Annulations par semaine, du 2027-02-01 au 2027-02-28",
        "top 3 services by revenue so far, mate": "Revenue by service, highest 3, so far",
        "what is our headcount": "Number of technicians",
        "what is our headcount in January": None,
        "how many bailed except for Karim": None,
        "how many bailed before March": None,
        "chiffre d'affaires de février comparé à janvier": None,
        "revenue in January and March": None,
        "revenue on 31 February": None,
        "what will the weather be tomorrow": None,
    }
    assert {text: proposed(text, clinic) for text in expected} == expected


def test_with_no_encoder_the_known_words_propose(clinic):
    assert proposed("revenue yesterday, mate", clinic) == "Revenue, on 2027-03-16"
    assert proposed(LOOSE, clinic) is None


def test_the_api_proposes_and_runs_nothing_until_it_is_asked(in_one_transaction, clinic, visits, stand_in_encoder):
    api = Api(clinic).as_staff()
    response = api.post("ask", {"question": LOOSE}, headers={"Accept-Language": "en"})
    problem(response, 422, "not_understood")
    proposal = response.json()["proposal"]
    assert (proposal["question"], PROPOSED in response.json()["detail"]) == (PROPOSED, True)
    with scope(clinic.id):
        assert list(Question.objects.values_list("outcome", "sql")) == [("not_understood", "")]

    answer = ok(api.post("ask", {"question": proposal["question"]}, headers={"Accept-Language": "en"}))
    assert (answer["rows"], answer["explanation"][:2]) == ([[1]], proposal["explanation"])


def test_the_office_shows_the_proposal_with_a_button(in_one_transaction, clinic, visits, stand_in_encoder):
    office = office_client(clinic)
    page = office.post("/admin/analyst/", {"question": LOOSE}).text
    assert (f'name="question" value="{PROPOSED}"' in page, 'id="answer"' in page) == (True, False)
    assert 'id="answer"' in office.post("/admin/analyst/", {"question": PROPOSED}).text


def test_the_command_runs_a_proposal_only_when_told_to(in_one_transaction, visits, stand_in_encoder, monkeypatch):
    def command(*arguments, typed=None):
        keyboard, output, errors = io.StringIO(typed), io.StringIO(), io.StringIO()
        keyboard.isatty = lambda: typed is not None
        monkeypatch.setattr("sys.stdin", keyboard)
        call_command("ask", "tilleuls", LOOSE, "--json", "--language=en", *arguments, stdout=output, stderr=errors)
        return json.loads(output.getvalue())["rows"], PROPOSED in errors.getvalue()

    with pytest.raises(CommandError, match=PROPOSED):
        command()
    with pytest.raises(CommandError, match="Nothing was run"):
        command(typed="\n")
    assert command(typed="y\n") == command("--nearest") == ([[1]], True)


@pytest.mark.system
def test_the_real_encoder_finds_the_question_by_its_meaning(clinic, real_encoder):
    expected = {
        "how many people cancelled on us in january": "Cancellations, from 2027-01-01 to 2027-01-31",
        "What's on the books for tomorrow?": "Bookings, on 2027-03-18",
        "Combien coûte le loyer du cabinet ?": None,
    }
    assert {text: proposed(text, clinic) for text in expected} == expected


@pytest.mark.system
def test_loosely_worded_questions(clinic, real_encoder):
    """Model-written and model-labelled. Nothing has been tuned on them."""
    verdicts = Counter()
    for row in map(json.loads, Path(__file__).with_name("loose_questions.jsonl").read_text().splitlines()):
        worded = proposed(row["text"], clinic)
        key = worded and plan_for(worded, clinic, TODAY).question.key
        verdict = "none" if key is None else "right" if key == row["question"] else "another"
        verdicts["answerable" if row["question"] else "unanswerable", verdict] += 1
    print(dict(verdicts))
    assert (verdicts["answerable", "right"] >= 18, verdicts["unanswerable", "another"] <= 3) == (True, True)
