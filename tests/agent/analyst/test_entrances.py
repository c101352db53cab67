import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from agent.analyst.models import Question
from bookings.tenancy import scope
from tests.bookings.api.calling import Api, ok, problem
from tests.office import office_client

PAGE = "/admin/analyst/"


def command(*arguments):
    output = io.StringIO()
    call_command("ask", *arguments, stdout=output)
    return output.getvalue()


@pytest.mark.django_db(transaction=True)
def test_the_command_answers_through_every_guard(visits):
    answer = json.loads(command("brightside", "SELECT reference, day, price FROM bookings", "--sql", "--json"))
    assert answer["columns"] == ["reference", "day", "price"]
    assert answer["rows"] == [[visits[2].reference, "2027-03-04", str(visits[2].price)]]
    assert answer["truncated"] is False

    many = json.loads(command("tilleuls", "SELECT * FROM generate_series(1, 51)", "--sql", "--json"))
    assert (len(many["rows"]), many["truncated"]) == (50, True)

    printed = command("tilleuls", "combien de rendez-vous annulés ce mois-ci, par praticien ?")
    assert printed.split()[:2] == ["Intervenant", "Annulations"]
    assert printed.splitlines()[2].split() == ["Élise", "Garnier", "1"]
    assert "du lundi 1er mars 2027 au mercredi 31 mars 2027" in printed
    with pytest.raises(CommandError, match="no view “bookings_customer”"):
        command("brightside", "SELECT * FROM bookings_customer", "--sql")


def test_the_api_answers_and_logs_without_results_or_contact_details(in_one_transaction, clinic, visits):
    api = Api(clinic).as_staff()

    assert ok(api.post("ask", {"question": "expected revenue this week"}))["rows"] == [[str(visits[0].price)]]
    assert Api(clinic).as_member("office").post("ask", {"question": "revenue"}).status_code == 403
    typed = "SELECT reference, 'NaN'::float FROM bookings WHERE service <> 'alice@example.com' ORDER BY day"
    assert ok(api.post("ask", {"sql": typed, "rows": 1}))["rows"] == [[visits[0].reference, "nan"]]
    problem(api.post("ask", {"question": "Who has the number 06 12 34 56 78?"}), 422, "not_understood")
    problem(api.post("ask", {"sql": "SELECT pg_sleep(1), '+33612345678'"}), 422, "query_refused")
    problem(api.post("ask", {"sql": "SELECT 'infinity'::date"}), 422, "query_refused")
    for body in ({}, {"question": "revenue", "sql": "SELECT 1"}, {"question": "revenue", "rows": 0}):
        problem(api.post("ask", body), 400, "invalid")

    with scope(clinic.id):
        entries = list(Question.objects.order_by("id").values())
        assert Question.went_badly().count() == 3
    assert [(each["outcome"], each["row_count"]) for each in entries[1:3]] == [
        ("answered", 1),
        ("not_understood", None),
    ]
    assert "PG_SLEEP" in entries[3]["attempts"][0]["refusal"].upper()
    assert not any(secret in repr(entries) for secret in (visits[0].reference, "alice@", "12 34 56", "612345678"))


def test_the_office_shows_a_chart_the_sql_and_the_limits_and_takes_a_complaint(in_one_transaction, clinic, cleaners):
    client = office_client(clinic, "manager")
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "en"

    answered = client.post(PAGE, {"question": "bookings by status"})
    assert all(part in answered.text for part in ('role="img"', "GROUP BY", "all dates count", "Cancelled"))
    typed = client.post(PAGE, {"sql": "SELECT '<b>' || n AS \"<i>\", n FROM generate_series(1, 60) n", "rows": 2}).text
    assert "only its first 2 rows" in typed
    assert "<b>1" not in typed
    assert "<i>" not in typed
    assert "Try for example" in client.post(PAGE, {"question": "Is it raining?"}).text

    entry = answered.context["reply"].id
    mark = reverse("admin:analyst_mark", args=[entry])
    assert office_client(cleaners).post(mark, {"wrong": "yes"}).status_code == 404
    assert office_client(cleaners).get(reverse("admin:analyst_question", args=[entry])).status_code == 404
    assert "It was right after all" in client.post(mark, {"wrong": "yes"}, follow=True).text
    assert "Marked wrong" in client.get(reverse("admin:analyst_log")).text
    with scope(clinic.id):
        assert Question.went_badly().filter(pk=entry).exists()
