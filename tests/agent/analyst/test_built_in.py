import io
import json
from datetime import date

import pytest
from django.core.management import CommandError, call_command
from django.utils import translation
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from agent.analyst.built_in.plans import built_ins
from agent.analyst.built_in.reading import plan_for
from agent.analyst.built_in.terms import _lexicon
from agent.analyst.display import Display
from agent.analyst.errors import NotUnderstood
from agent.analyst.evaluation import same_result
from agent.analyst.explanation import explain
from agent.analyst.guards.limits import Table
from agent.analyst.guards.statement import check
from bookings.models import Business
from tests import cast

TODAY = date(2027, 3, 17)


def understood(text, business):
    try:
        return plan_for(text, business, TODAY)
    except NotUnderstood:
        return None


def test_the_reference_questions_all_get_the_reference_result_and_nothing_is_kept(businesses):
    output = io.StringIO()
    call_command("eval", "--analyst", "--json", stdout=output)

    score = json.loads(output.getvalue())
    assert score["faults"] == []
    assert score["right"] >= 40
    assert Business.objects.count() == 2


def test_a_wrong_answer_and_a_missing_one_are_scored_as_such(db, tmp_path):
    file, output = tmp_path / "questions.jsonl", io.StringIO()
    cases = [("Revenue", "SELECT 1"), ("Weather", "SELECT 1"), ("Bookings", None), ("Weather", None)]
    file.write_text("\n".join(json.dumps({"question": text, "language": "en", "sql": sql}) for text, sql in cases))

    call_command("eval", "--analyst", file, stdout=output)

    assert "25.0% (1/4); 1 declined, 2 wrong" in output.getvalue()
    file.write_text("[]")
    with pytest.raises(CommandError, match="line 1"):
        call_command("eval", "--analyst", file)


def test_results_are_compared_row_by_row():
    expected = Table(("name", "n"), (("a", 1), ("b", 2)))

    assert same_result(expected, Table(("x", "y", "z"), ((2, "b", 0), (1.0, "a", 0))), ordered=False)
    assert not same_result(expected, Table(("x", "y"), (("b", 2), ("a", 1))), ordered=True)
    assert not same_result(expected, Table(("x", "y"), (("a", 2), ("b", 1))), ordered=False)


def test_every_example_means_its_own_question_and_can_be_shown(in_one_transaction, clinic, cleaners):
    for question in built_ins():
        for language, example in question.example.items():
            plan = understood(example, clinic)
            assert plan is not None, example
            assert plan.question is question, example
            assert understood(example, cleaners) == plan, example
            with translation.override(language):
                answer = in_one_transaction.run(plan.sql("EUR"), "built_in", plan)
                assert explain(answer, clinic, model_failed=False)[0] == question.counts[language]
                assert len(Display(answer, clinic).rows) == len(answer.table.rows)


def test_periods_are_whole_local_days(clinic, cleaners):
    expected = {
        "hier": "2027-03-16 2027-03-16",
        "avant-hier": "2027-03-15 2027-03-15",
        "cette semaine": "2027-03-15 2027-03-21",
        "last quarter": "2026-10-01 2026-12-31",
        "this month so far": "2027-03-01 2027-03-17",
        "two months ago": "2027-01-01 2027-01-31",
        "next 7 days": "2027-03-17 2027-03-23",
        "depuis 2 semaines": "2027-03-04 2027-03-17",
        "in April": "2027-04-01 2027-04-30",
        "since April": "2026-04-01 2027-03-17",
        "en novembre": "2026-11-01 2026-11-30",
        "en mars dernier": "2026-03-01 2026-03-31",
        "next March": "2028-03-01 2028-03-31",
        "au mois de février 2024": "2024-02-01 2024-02-29",
        "in February last year": "2026-02-01 2026-02-28",
        "de novembre à février": "2026-11-01 2027-02-28",
        "between March 1st and March 10th": "2027-03-01 2027-03-10",
        "from March 1 to 10": "2027-03-01 2027-03-10",
        "le 02/03/2027": "2027-03-02 2027-03-02",
        "par mois cette année": "2027-01-01 2027-12-31",
        "by month last year": "2026-01-01 2026-12-31",
    }

    def read(text, business=clinic):
        plan = understood(f"refunds {text}", business) or understood(f"remboursements {text}", business)
        return plan and f"{plan.period.first} {plan.period.last}"

    assert {text: read(text) for text in expected} == expected
    assert read("on 02/03/2027", cleaners) == "2027-02-03 2027-02-03"


def test_a_question_with_anything_left_over_gets_no_guess(clinic):
    questions = [
        *("bookings not cancelled by Karim", "revenue except osteopathy", "rendez-vous avant mars", "?", "by month"),
        *("revenue for Paul", "bookings in January and March", "bookings on 31 February", "rendez-vous de 60"),
        *("average bookings per week", "technicians in March", "who cancelled the most", "payments by channel"),
        *("revenue from 2027-03-05 to 2027-03-01", "top customers", "how many days did Karim work", "revenue to March"),
        *("revenue and cancellations", "rendez-vous jusqu'à mars", "bookings at 9", "bookings made by weekday"),
        *("CA au 15 mars", "revenue 3 to March", "ça va ?", "montant des annulations", "What's on the books?"),
    ]

    assert [text for text in questions if understood(text, clinic)] == []
    with pytest.raises(NotUnderstood, match=r"not understood: Paul\. Try for example: How many bookings"):
        plan_for("revenue for Paul", clinic, TODAY)


def test_the_same_verb_asks_for_a_sum_or_a_count(clinic):
    assert understood("how much did we make", clinic).question.key == "revenue"
    assert understood("how many bookings did we make", clinic).question.key == "bookings_made"


def test_a_name_with_two_meanings_is_not_understood(db):
    workshop = cast.workshop(technicians=("may", "ana"))

    assert understood("revenue for May", workshop) is None
    assert understood("revenue for Ana", workshop).filters == {"technician_key": ["ana"]}


def test_any_run_of_known_words_is_declined_or_gives_valid_sql(clinic):
    phrases = {tag: " ".join(phrase) for phrase, tag in _lexicon("en").items()}
    words = st.sampled_from([*phrases.values(), "0", "29", "2027", "9999", "1/1/1", "99/99/9999", "Karim", "'"])

    @seed(1)
    @settings(max_examples=120, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(words, max_size=4))
    def ask(chosen):
        if plan := understood(" ".join(["revenue", *chosen]), clinic):
            assert check(plan.sql("EUR")).views == (plan.question.view,)

    ask()
