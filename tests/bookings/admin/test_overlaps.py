"""One customer, two visits at once: staff and proved customers are warned, and a stranger learns nothing."""

from dataclasses import replace

import pytest

from bookings.actions.reschedule import reschedule
from bookings.contacts import Contact
from bookings.orders import Move, Order
from bookings.queries.overlaps import other_visits
from bookings.queries.proofs import proof_for
from bookings.scheduling.hours import epoch
from bookings.tenancy import scope
from tests import cast
from tests.bookings.admin.forms import submit
from tests.cast import ALICE, BRUNO, CUSTOMER, at, book_at
from tests.office import office_client

pytestmark = pytest.mark.usefixtures("clock", "businesses")

WARNING = "Alice Martin already has a visit then: Visit, Thursday 4 March at 10:00."
FLAG = "two visits at once"


@pytest.fixture
def shop():
    return cast.workshop(technicians=("ana", "bob"))


@pytest.fixture
def visit(shop):
    return book_at(shop, "2027-03-04 10:00", Order("visit", technician="ana"))


def test_a_new_booking_warns_before_and_after_and_raises_no_flag(shop, visit):
    client = office_client(shop)
    page, typed = client.get("/admin/book/"), {"customer_name": "alice martin", "customer_phone": "01 99 00 11 11"}

    def warns(regions="times", day="2027-03-04", **changes):
        return WARNING in submit(client, page, **typed | changes, day=day, _refresh=regions).text

    assert (warns(time="10:30"), warns(time="11:00"), warns(time="09:00")) == (True, False, False)
    assert not warns(time="10:30", customer_name="Léo Martin")
    assert warns("dates", day="2027-03-02", time="10:00", repeat="week", recurrence_weekdays=[3], recurrence_count=2)
    booked = submit(client, page, **typed, day="2027-03-04", time="10:30")
    assert "already has another visit at this time" in client.get(booked.url).text
    assert FLAG not in client.get("/admin/").text


def test_a_move_a_drop_on_the_board_and_a_swap_warn(shop, visit):
    client, other = office_client(shop), book_at(shop, "2027-03-04 14:00", Order("visit", technician="bob"))
    move, dialog = f"/admin/booking/{other.reference}/move/", f"/admin/board/visit/{other.reference}/"

    assert WARNING not in client.get(move).text
    assert WARNING in submit(client, move, time="10:00", _refresh="times").text
    dropped = client.get(dialog, {"start": epoch(visit.start), "to": "technician:bob"})
    assert WARNING in dropped.text
    assert WARNING in submit(client, dropped).json()["detail"]

    submit(client, dialog, time="14:00")
    bruno = book_at(shop, "2027-03-04 10:00", contact=BRUNO)
    swapped = submit(client, f"/admin/booking/{other.reference}/swap/", other=bruno.reference)
    assert WARNING in client.get(swapped.url).text


def test_a_customer_learns_only_of_the_visits_that_their_proof_opens(shop, visit):
    intruder = book_at(shop, "2027-03-05 10:00", contact=replace(ALICE, email="mallory@example.com"))
    assert intruder.contact.customer_id == visit.contact.customer_id

    def told(proved, **who):
        with scope(shop.id):
            actor = replace(CUSTOMER, proof=proved and proof_for(proved))
        return other_visits(shop.id, actor, [visit.start], 60, **who)

    assert told(ALICE.email, contact=ALICE) == [visit]
    assert told(ALICE.email, contact=Contact("Léo Martin", ALICE.phone, ALICE.email)) == []
    for proved in (None, "mallory@example.com"):
        assert told(proved, contact=visit.contact) == told(proved, moving=[intruder.reference]) == []


def test_an_unproved_request_is_flagged_until_the_office_keeps_both_and_again_when_one_moves(shop, visit):
    client, second = office_client(shop), book_at(shop, "2027-03-04 10:30")

    assert FLAG in client.get("/admin/").text
    page = client.get("/admin/overlaps/")
    assert page.context["pairs"] == [[visit, second]]
    client.post("/admin/overlaps/keep/", {"first": visit.reference, "second": second.reference})
    assert FLAG not in client.get("/admin/").text

    reschedule(business_id=shop.id, actor=CUSTOMER, move=Move(second.reference), start=at(shop, "2027-03-04 09:30"))
    assert FLAG in client.get("/admin/").text
