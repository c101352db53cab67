import json

import pytest

from agent.analyst.asking import ask
from agent.analyst.errors import NotUnderstood, Refused, Unavailable
from agent.analyst.models import Question
from bookings.tenancy import scope
from tests import cast
from tests.model_server import completion, error, model_server


@pytest.fixture
def model(settings, in_one_transaction):
    with model_server(settings) as server:
        yield server


def asked(business, text, **options):
    return ask(business_id=business.id, actor=cast.STAFF, text=text, **options)


def logged(business):
    with scope(business.id):
        return Question.objects.latest("id")


def test_the_model_repairs_its_sql_and_is_never_shown_a_row(model, clinic, visits):
    drafts = ["SELECT reference::int FROM bookings", "SELECT phone FROM bookings", "SELECT reference FROM bookings"]
    model.next = [completion(text=f"Here:\n```sql\n{sql}\n```") for sql in drafts]

    reply = asked(clinic, "References, for 06 12 34 56 78?", rows=1)

    assert reply.answer.table.rows[0][0] in {each.reference for each in visits[:2]}
    assert reply.explanation[-1] == "The result is cut short: only its first row is shown."
    assert "Nothing looks at the status, so cancelled bookings count too." in reply.explanation
    entry = logged(clinic)
    assert (entry.source, entry.row_count, entry.truncated) == ("model", 1, True)
    assert [attempt["sql"] for attempt in entry.attempts] == drafts[:2]
    assert len(model.requests) == 3
    assert "There is no column “phone”" in model.requests[2].json["messages"][-1]["content"]
    sent_and_kept = json.dumps([request.json for request in model.requests]) + repr(vars(entry))
    assert not any(secret in sent_and_kept for secret in (visits[0].reference, visits[1].reference, "12 34 56"))


def test_after_two_repairs_it_stops(model, clinic):
    model.answer = completion(text="DELETE FROM bookings")

    with pytest.raises(Refused):
        asked(clinic, "Tidy up")

    assert len(model.requests) == 3
    assert (logged(clinic).outcome, len(logged(clinic).attempts)) == ("refused", 3)


def test_without_usable_sql_a_built_in_question_still_gets_its_answer(model, clinic):
    for answer, problem in ((error(401), Unavailable), (completion(text="UNANSWERABLE"), NotUnderstood)):
        model.answer = answer

        reply = asked(clinic, "How many cancellations?")

        assert reply.answer.table.rows == ((1,),)
        assert "The model gave no usable SQL, so a built-in question answered." in reply.explanation
        with pytest.raises(problem):
            asked(clinic, "Is it raining?")


def test_typed_sql_is_not_sent_to_the_model(model, clinic):
    assert asked(clinic, "select count(*) from bookings").answer.table.rows == ((2,),)
    assert model.requests == []
