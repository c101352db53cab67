from dataclasses import replace
from datetime import timedelta

import pytest

from bookings.contacts import Contact
from bookings.errors import NotBookable
from bookings.models import Business, Customer
from bookings.queries.catalogue import catalogue_of
from bookings.queries.proofs import proof_for
from bookings.tenancy import scope
from tests import cast
from tests.bookings.admin.forms import submit
from tests.bookings.api.calling import ALICE, BRUNO, Api, ok, problem
from tests.bookings.pages.tab import ALICE_DETAILS, Tab, bookings_of
from tests.office import office_client

FIRST, SECOND, THIRD = "2027-03-04 14:00", "2027-03-04 15:00", "2027-03-04 16:00"


@pytest.fixture(autouse=True)
def _two_at_a_time(businesses):
    Business.objects.update(max_future_bookings=2)


@pytest.fixture
def at_the_cap(api):
    return [api.booked(FIRST, headers={"Idempotency-Key": "first"}), api.booked(SECOND)]


@pytest.mark.parametrize(
    "customer", [ALICE, {"name": "Someone", "phone": "+33199001111"}, {"name": "Else", "email": "ALICE@example.com"}]
)
def test_the_cap_follows_the_phone_and_the_address_whatever_the_name(api, at_the_cap, customer):
    problem(api.book(THIRD, customer=customer), 422, "not_bookable", "contact_office")


def test_it_stops_no_other_contact_no_other_business_no_retry_and_no_move(api, at_the_cap, cleaners):
    first = at_the_cap[0]

    api.booked(THIRD, customer=BRUNO)
    Api(cleaners).booked("2027-03-04 10:00", customer={"name": "Alice Martin", "email": ALICE["email"]})
    assert api.booked(FIRST, headers={"Idempotency-Key": "first"}) == first
    move = {"start": api.at("2027-03-11 14:00")}
    ok(api.bearing(first["token"]).post(f"bookings/{first['reference']}/reschedule", move))


def test_a_cancelled_or_past_visit_frees_a_place(api, at_the_cap, clock):
    second = at_the_cap[1]
    ok(api.bearing(second["token"]).post(f"bookings/{second['reference']}/cancel"))
    api.booked("2027-03-11 14:00")
    problem(api.book("2027-03-11 15:00"), 422, "not_bookable")

    clock.shift(timedelta(days=5))

    api.booked("2027-03-11 15:00")


def test_the_office_is_not_capped_and_what_it_books_is_not_counted(api):
    for start in (FIRST, SECOND, THIRD):
        cast.book_at(api.business, start, contact=Contact(**ALICE), actor=cast.STAFF)

    api.booked("2027-03-11 14:00")
    api.booked("2027-03-11 15:00")
    api.as_staff().booked("2027-03-11 16:00")


def test_a_series_counts_as_one(api):
    def series(start):
        return api.post("series", api.request_at(start, recurrence={"unit": "week", "count": 4}))

    ok(series(FIRST), 201)
    ok(series(SECOND), 201)

    problem(series(THIRD), 422, "not_bookable", "contact_office")
    assert len(bookings_of(api.business)) == 8


def test_places_on_the_waitlist_have_the_same_cap(api):
    statuses = [api.post("waitlist", {"service": "osteo", "customer": ALICE}).status_code for _ in range(3)]

    assert statuses == [201, 201, 422]


def test_the_booking_page_obeys_it(api, at_the_cap):
    tab = Tab("/tilleuls/").press("service:osteo").pick(api.business, THIRD).fill(ALICE_DETAILS).press("confirm")

    assert "This booking cannot be made online" in tab.text
    assert len(bookings_of(api.business)) == 2


def test_a_stranger_hears_what_a_blocked_customer_does_and_the_proven_owner_hears_why(api, at_the_cap):
    api.booked(THIRD, customer=BRUNO)
    with scope(api.business.id):
        Customer.objects.filter(email=BRUNO["email"]).update(blocked=True)
        owner, other = (replace(cast.CUSTOMER, proof=proof_for(each["email"])) for each in (ALICE, BRUNO))

    def refusal_to(actor):
        with pytest.raises(NotBookable) as refused:
            cast.book_at(api.business, "2027-03-11 14:00", contact=Contact("A", email=ALICE["email"]), actor=actor)
        return refused.value

    assert api.book("2027-03-11 14:00").content == api.book("2027-03-11 14:00", customer=BRUNO).content
    assert refusal_to(other).reason == "contact_office"
    assert refusal_to(owner).reason == "too_many_bookings"


def test_an_owner_raises_it_in_the_office(api, at_the_cap):
    submit(office_client(api.business), "/admin/business/", max_future_bookings=3)

    assert catalogue_of(api.business.id).policy.max_future_bookings == 3
    api.booked(THIRD)


def test_the_switch_for_load_tests_lifts_it(api, at_the_cap, settings):
    settings.RATE_LIMITS = False

    api.booked(THIRD)
