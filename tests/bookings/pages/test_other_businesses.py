"""Every route of the customer pages, tried with another business's references and tokens."""

import pytest
from django.test import Client
from django.urls import reverse
from django.views.defaults import server_error

from bookings.actions.series import book_series
from bookings.actions.verification import check_code, request_code
from bookings.actions.waitlist import join_waitlist
from bookings.pages.urls import urlpatterns
from bookings.queries.series import Schedule
from bookings.queries.waitlist import get_entry
from bookings.scheduling.recurrence import Recurrence
from bookings.scheduling.wishes import Wish
from tests.cast import ALICE, CUSTOMER, OSTEO, at, book_at

from .tab import Tab, bookings_of, latest_code

PRIVATE_ROUTES = [route for route in urlpatterns[-1].url_patterns if route.pattern.converters]


@pytest.fixture
def secrets(clinic):
    """By the first word of a route: the values that open it at the clinic."""
    acting = {"business_id": clinic.id, "actor": CUSTOMER}
    request = {**acting, "order": OSTEO, "contact": ALICE}
    booking = book_at(clinic, "2027-03-04 14:00")
    series = book_series(**request, schedule=Schedule(at(clinic, "2027-03-09 10:00"), Recurrence(count=2)))
    entry = join_waitlist(**request, wish=Wish())
    proof = request_code(**acting, contact=ALICE.email)
    check_code(**acting, token=proof, code=latest_code(clinic))
    return {
        "booking": {"reference": booking.reference, "token": booking.token},
        "series": {"reference": series.reference, "token": series.token, "visit": series.bookings[0].reference},
        "waitlist": {"reference": entry.reference, "token": entry.token},
        "my-bookings": {"token": proof},
    }


@pytest.mark.parametrize("route", PRIVATE_ROUTES, ids=lambda route: route.name)
def test_a_private_page_opens_only_at_its_own_business_with_its_own_token(clinic, secrets, route):
    values = {name: secrets[str(route.pattern).partition("/")[0]][name] for name in route.pattern.converters}
    before = bookings_of(clinic)

    def url(slug, **changes):
        return reverse(f"pages:{route.name}", kwargs={"slug": slug, **values, **changes})

    assert Client().get(url("tilleuls")).status_code == 200
    missing = Client().get(url("brightside", **dict.fromkeys(values, "X")))
    for wrong in (url("brightside"), url("tilleuls", token="X"), url("tilleuls", token="\x00é")):
        assert Client().get(wrong).status_code == missing.status_code >= 400
        for command in ("confirm", "leave", "accept"):
            response = Client().post(wrong, {"do": command, "scope": "following", "start": "2027-03-10T09:00Z"})
            assert response.status_code in (404, 405)
            assert "Alice" not in response.text

    assert bookings_of(clinic) == before
    assert get_entry(clinic.id, secrets["waitlist"]["reference"]).status == "waiting"


def test_the_booking_form_takes_no_link_or_proof_from_another_business(cleaners, secrets):
    again = "again:{reference}:{token}".format(**secrets["booking"])

    assert "Alice" in Client().post("/tilleuls/", {"do": again}).text
    assert "Alice" not in Client().post("/brightside/", {"do": again, "proof": secrets["my-bookings"]["token"]}).text
    assert Tab("/brightside/?service=osteo").step == "service"


def test_the_front_page_and_a_missing_page_name_no_business():
    front, missing = Tab("/"), Tab("/nobody/")

    assert (front.status, missing.status) == (200, 404)
    assert "We cannot find this page" in missing.text
    assert not any(name in (front.response.text + missing.response.text).lower() for name in ("tilleuls", "brightside"))


def test_a_crash_gets_a_friendly_page(rf):
    assert "Something went wrong on our side" in server_error(rf.get("/")).text
