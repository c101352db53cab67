"""The booking form as it is filled in: exceptions widen the free times, and picking a customer loses nothing."""

from dataclasses import replace

import pytest

from bookings.contacts import PostalAddress
from tests import cast
from tests.bookings.admin.forms import shown_values, submit
from tests.cast import ALICE, BRUNO, SOFA, STAFF, book_at
from tests.office import office_client

pytestmark = pytest.mark.usefixtures("clock", "businesses")


def free_times(client, shop, url="/admin/book/", **typed):
    answer = submit(client, url, **{"day": "2027-03-04", **typed}, _refresh="times")
    return [f"{slot.start.astimezone(shop.zone):%H:%M}" for slot in answer.context["times"]]


@pytest.mark.parametrize(
    ("typed", "rule", "allowed"),
    [
        ({}, "hours", {"06:00", "08:30", "11:00", "23:30"}),
        ({}, "grid", {"09:15", "09:45"}),
        ({"day": "2027-03-01"}, "notice", {"09:00", "10:00"}),
        ({"day": "2028-03-01"}, "horizon", {"09:00", "10:00"}),
    ],
)
def test_free_times_include_what_a_ticked_exception_allows(typed, rule, allowed):
    shop = cast.workshop(hours=["09:00-11:00"], policy={"notice_hours": 24})
    client, moving = office_client(shop), book_at(shop, "2027-03-10 09:00")

    for url in ("/admin/book/", f"/admin/booking/{moving.reference}/move/"):
        usual = free_times(client, shop, url, **typed)
        widened = free_times(client, shop, url, **typed, override_rules=rule)
        assert allowed.isdisjoint(usual)
        assert set(widened) >= allowed | set(usual)


def test_free_times_with_exceptions_avoid_other_visits_and_offer_the_minute_that_one_ends():
    shop = cast.workshop(hours=["09:00-12:00"], service={"buffer_minutes": 10})
    book_at(shop, "2027-03-04 09:00")

    times = free_times(office_client(shop), shop, override_rules="grid", override_minutes=90)

    assert times == ["10:10", "10:15", "10:30"]


def test_free_times_follow_a_waived_area_and_a_waived_drive(cleaners):
    client, job = office_client(cleaners), {"service": "sofa", "answers_seats": 3, "technician": "maya"}
    book_at(cleaners, "2027-03-04 08:00", replace(SOFA, technician="maya"))
    far = job | {"address_postcode": "99999"}

    assert "outside the area" in submit(client, "/admin/book/", **far, _refresh="best").text
    outside = free_times(client, cleaners, **far, override_rules="area")
    assert set() < set(outside) < set(free_times(client, cleaners, **far, override_rules=["area", "travel"]))


def test_the_best_slots_use_a_waived_notice_or_horizon_but_are_never_past(clock):
    shop = cast.workshop(policy={"notice_hours": 48})
    clock.move_to(cast.at(shop, "2027-03-01 12:10"))

    def first(**typed):
        best = submit(office_client(shop), "/admin/book/", **typed, _refresh="best").context["best"]
        return f"{min(slot.start for slot in best).astimezone(shop.zone):%F %H}"

    assert first(override_rules="notice") in ("2027-03-01 12", "2027-03-01 13")
    assert first(override_rules="horizon", first_day="2028-01-10") == "2028-01-10 08"


def pick(client, page, booking, **typed):
    answer = submit(client, page, **typed, _pick=booking.contact.customer_id if booking else "", _refresh="")
    return answer, {name: values[0] for name, values in shown_values(answer).items()}


def test_picking_a_customer_keeps_the_service_the_address_and_the_number_already_entered(cleaners):
    client, known = office_client(cleaners), book_at(cleaners, "2027-03-04 14:00", actor=STAFF)
    typed = {"service": cleaners.services[0].key, "address_line": "9 New Road", "customer_phone": "512 555 0199"}

    _page, shown = pick(client, "/admin/book/", known, **typed, customer_email="ali")

    assert {name: shown[name] for name in typed} == typed
    assert (shown["customer_name"], shown["customer_email"]) == ("Alice Martin", "alice@example.com")


def test_picking_another_customer_replaces_what_the_first_pick_filled_in(cleaners):
    client, alice = office_client(cleaners), book_at(cleaners, "2027-03-04 14:00", actor=STAFF)
    order = replace(SOFA, answers={"seats": 5}, address=PostalAddress("7 Other Lane", "78704"))
    bruno = book_at(cleaners, "2027-03-05 14:00", order, BRUNO, STAFF)

    page, first = pick(client, "/admin/book/", alice)
    page, nobody = pick(client, page, None)
    _page, second = pick(client, page, bruno)

    assert [(each["address_line"], each["customer_email"]) for each in (first, nobody, second)] == [
        ("12 Marigold Way", "alice@example.com"),
        ("", ""),
        ("7 Other Lane", "bruno@example.com"),
    ]
    assert [(each["service"], each["answers_seats"]) for each in (first, second)] == [("sofa", "3"), ("sofa", "5")]


def test_what_a_stranger_gave_under_her_name_is_never_filled_in(cleaners):
    client, known = (
        office_client(cleaners),
        book_at(cleaners, "2027-03-04 14:00", contact=replace(ALICE, email=""), actor=STAFF),
    )
    order = replace(SOFA, answers={"seats": 5}, address=PostalAddress("7 Other Lane", "78704"))
    book_at(cleaners, "2027-03-05 14:00", order, replace(ALICE, email="mallory@example.com"))

    _page, shown = pick(client, "/admin/book/", known)

    assert (shown["customer_email"], shown["address_line"], shown["answers_seats"]) == ("", "12 Marigold Way", "3")


def test_details_from_an_unproved_form_are_offered_as_not_confirmed(cleaners):
    client, online = office_client(cleaners), book_at(cleaners, "2027-03-04 14:00")

    page, shown = pick(client, "/admin/book/", online)

    assert (shown["customer_phone"], shown["customer_email"], shown["address_line"]) == ("", "", "")
    assert page.text.count("Not confirmed") == 3
    chosen = submit(client, page, _contact=ALICE.email, _refresh="")
    assert shown_values(chosen)["customer_email"] == [ALICE.email]
