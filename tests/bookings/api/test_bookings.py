from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bookings.models import Customer
from bookings.tenancy import scope

from .calling import ADDRESS, ALICE, BRUNO, invalid_fields, ok, problem

THURSDAY = "2027-03-04 14:00"


def test_a_booking_has_the_promised_shape(api, settings):
    booking = api.booked(THURSDAY, start="2027-03-04T13:00:00Z", notes="Second floor")

    assert booking.items() >= {
        "status": "confirmed",
        "service": "osteo",
        "technician": "elise",
        "crew": ["elise"],
        "start": "2027-03-04T14:00:00+01:00",
        "end": "2027-03-04T14:45:00+01:00",
        "price": "65.00",
        "currency": "EUR",
        "answers": {},
        "address": None,
        "customer": {**ALICE, "phone": "+33199001111"},
        "lines": [{"kind": "service", "label": "Ostéopathie", "amount": "65.00"}],
        "notes": "Second floor",
        "late": False,
        "arrival_window": None,
        "series": None,
    }.items()  # fmt: skip
    token = booking.pop("token")
    assert booking["manage_url"] == f"{settings.PUBLIC_URL}/tilleuls/booking/{booking['reference']}/{token}/"
    assert ok(api.bearing(token).get(f"bookings/{booking['reference']}")) == booking


def test_a_booking_costs_what_its_quote_said(cleaning_api):
    job = {
        "service": "home",
        "answers": {"area": 1200.5, "depth": "deep", "extras": ["oven"]},
        "address": {**ADDRESS, "postcode": "78660"},
    }
    quote = ok(cleaning_api.post("quotes", job))
    assert sum(Decimal(line["amount"]) for line in quote["lines"]) == Decimal(quote["price"])

    changed = problem(cleaning_api.book("2027-03-04 09:00", **job, expected_price="1.00"), 422, "price_changed")
    booking = cleaning_api.booked("2027-03-04 09:00", **job, expected_price=quote["price"])

    assert changed["price"] == booking["price"] == quote["price"]
    assert (booking["lines"], booking["answers"], booking["address"]) == (
        quote["lines"],
        job["answers"],
        job["address"],
    )


def test_an_arrival_window_is_given_beside_the_start(workshop_api):
    api = workshop_api(service={"arrival_window_minutes": 120})

    window = api.booked(THURSDAY)["arrival_window"]

    assert window == {"start": api.at(THURSDAY), "end": api.at("2027-03-04 16:00")}


@pytest.mark.parametrize("times", [("09:00", "10:00"), ("10:00", "09:00")])
def test_visits_that_touch_both_book(workshop_api, times):
    api = workshop_api()

    assert [api.book(f"2027-03-04 {time}").status_code for time in times] == [201, 201]


def test_a_buffer_conflicts_and_the_grid_refuses(workshop_api):
    api = workshop_api(service={"buffer_minutes": 30})
    api.booked("2027-03-04 10:00")

    problem(api.book("2027-03-04 11:00"), 409, "slot_taken")
    problem(api.book("2027-03-04 11:45"), 422, "not_bookable", "grid")
    problem(api.book(THURSDAY, start="2027-03-04T14:00:00.5+01:00"), 422, "not_bookable", "grid")
    api.booked("2027-03-04 11:30")


def test_the_office_is_told_what_is_in_the_way_and_a_customer_is_not(workshop_api):
    api = workshop_api()
    first = api.booked("2027-03-04 10:00")

    assert first["reference"] in problem(api.as_staff().book("2027-03-04 10:30"), 409, "slot_taken")["detail"]
    assert first["reference"] not in problem(api.book("2027-03-04 10:30"), 409, "slot_taken")["detail"]


def test_a_move_may_overlap_itself_but_nobody_else(workshop_api):
    api = workshop_api(service={"minutes": 120})
    booking = api.booked("2027-03-04 10:00")
    api.booked("2027-03-04 13:00", customer=BRUNO)
    own, path = api.bearing(booking["token"]), f"bookings/{booking['reference']}"

    moved = ok(own.post(f"{path}/reschedule", {"start": api.at("2027-03-04 10:30")}))
    problem(own.post(f"{path}/reschedule", {"start": api.at("2027-03-04 13:00")}), 409, "slot_taken")

    assert (moved["reference"], moved["start"]) == (booking["reference"], api.at("2027-03-04 10:30"))
    assert ok(own.get(path)) == moved


def test_a_child_with_a_parents_e_mail_address_is_another_customer(api):
    parent = api.booked(THURSDAY)
    api.booked("2027-03-04 15:00", customer={**ALICE, "name": "Léo Martin", "phone": "01 99 00 33 33"})

    with scope(api.business.id):
        assert Customer.objects.count() == 2
    assert ok(api.bearing(parent["token"]).get(f"bookings/{parent['reference']}"))["customer"] == parent["customer"]


@pytest.mark.parametrize("phone", ["06 12 34 56 78", "06.12.34.56.78", "+33 (0)6 12 34 56 78", "0033612345678"])
def test_every_spelling_of_a_phone_number_is_one_number(api, phone):
    assert api.booked(THURSDAY, customer={"name": "A", "phone": phone})["customer"]["phone"] == "+33612345678"


@pytest.mark.parametrize("phone", ["06 12", None])
def test_a_short_or_missing_phone_number_is_an_error_under_customer(api, phone):
    errors = problem(api.book(THURSDAY, customer={"name": "A", "phone": phone}), 400, "invalid")["errors"]

    assert len(errors["customer"]["phone"]) == 1


def test_cancelling_twice_changes_nothing_and_a_cancelled_booking_cannot_move(api):
    booking = api.booked(THURSDAY)
    own, path = api.bearing(booking["token"]), f"bookings/{booking['reference']}"

    cancelled = ok(own.post(f"{path}/cancel"))

    assert (cancelled["status"], cancelled["late"]) == ("cancelled", False)
    assert ok(own.post(f"{path}/cancel", {})) == cancelled
    problem(own.post(f"{path}/reschedule", {"start": api.at("2027-03-05 14:00")}), 422, "not_bookable", "cancelled")
    assert "14:00" in api.starts_on("2027-03-04")


def test_within_the_cut_off_only_staff_move_and_a_cancellation_is_late(api):
    booking = api.booked("2027-03-01 14:00")
    own, path = api.bearing(booking["token"]), f"bookings/{booking['reference']}"
    move = {"start": api.at("2027-03-01 16:00")}

    problem(own.post(f"{path}/reschedule", move), 422, "not_bookable", "cut_off")
    ok(api.as_staff().post(f"{path}/reschedule", move))
    assert ok(own.post(f"{path}/cancel"))["late"] is True


def test_the_same_key_and_body_give_the_same_reply_whatever_came_between(api):
    key = {"Idempotency-Key": "a1"}
    first = ok(api.book(THURSDAY, key), 201)
    ok(api.bearing(first["token"]).post(f"bookings/{first['reference']}/cancel"))

    assert ok(api.book(THURSDAY, key), 201) == first
    assert ok(api.book(THURSDAY, {**key, "Accept-Language": "en"}), 201)["reference"] == first["reference"]
    problem(api.book("2027-03-04 15:00", key), 422, "idempotency_mismatch")
    assert len(api.events("booking.created")) == 1


def test_staff_override_the_rules_with_a_reason_and_may_send_no_message(api):
    override = {"reason": "Urgent", "rules": ["hours", "grid"], "price": "10", "minutes": 20}

    booking = api.as_staff().booked("2027-03-07 07:10", override=override, notify=False)

    assert (booking["price"], booking["end"]) == ("10.00", api.at("2027-03-07 07:30"))
    [event] = api.events("booking.created")
    assert (event.data["override"]["reason"], event.data["notify"]) == ("Urgent", False)
    problem(api.as_staff().book("2027-03-07 07:15", override=override), 409, "slot_taken")
    assert invalid_fields(api.as_staff().book(THURSDAY, override={"price": "1"})) == ["override.reason"]


def test_a_customer_can_neither_override_nor_silence_messages(api):
    response = api.book(THURSDAY, override={"reason": "Me", "price": "0"}, notify=False)

    assert invalid_fields(response) == ["notify", "override"]


def test_messages_follow_the_customers_language_and_never_the_offices(api):
    english = {"Accept-Language": "en"}
    api.booked("2027-03-04 14:00", headers=english, customer={**BRUNO, "name": "A"})
    api.as_staff().booked("2027-03-04 15:00", headers=english, customer={**BRUNO, "name": "B"})
    api.as_staff().booked("2027-03-04 16:00", customer={**BRUNO, "name": "C", "language": "en"})

    with scope(api.business.id):
        assert dict(Customer.objects.values_list("name", "language")) == {"A": "en", "B": "fr", "C": "en"}


def starts(page):
    return [booking["start"][5:16] for booking in page["results"]]


def test_the_list_filters_by_local_days_status_and_update(workshop_api, clock):
    api = workshop_api(hours=["00:00-24:00"])
    staff = api.as_staff()
    bookings = [api.booked(time) for time in ("2027-03-05 00:00", "2027-03-04 23:00", "2027-03-04 00:00")]
    api.booked("2027-03-03 23:00")
    clock.shift(timedelta(hours=1))
    ok(staff.post(f"bookings/{bookings[0]['reference']}/cancel"))

    assert starts(ok(staff.get("bookings?from=2027-03-04&to=2027-03-04"))) == ["03-04T00:00", "03-04T23:00"]
    assert starts(ok(staff.get("bookings?status=cancelled"))) == ["03-05T00:00"]
    # The plus sign is not escaped, and so arrives as a space.
    assert starts(ok(staff.get("bookings?updated_since=2027-03-01T07:30:00+01:00"))) == ["03-05T00:00"]


def test_pages_miss_and_repeat_nothing_while_bookings_arrive(workshop_api):
    api = workshop_api(technicians=("a", "b", "c"))
    staff = api.as_staff()
    expected = [api.booked(f"2027-03-04 {hour}:00")["reference"] for hour in (10, 10, 10, 11, 11)]

    seen, url = [], "bookings?limit=2&from=2027-03-04"
    while url:
        page = ok(staff.get(url))
        seen += [booking["reference"] for booking in page["results"]]
        api.booked("2027-03-04 08:00")
        url = page["next"]

    assert seen == expected
    assert invalid_fields(staff.get("bookings?cursor=abc")) == ["cursor"]


def test_the_next_page_keeps_the_public_scheme_behind_a_proxy(api, settings):
    settings.PUBLIC_URL = "https://testserver"
    api.booked(THURSDAY)
    api.booked("2027-03-04 15:00")

    assert ok(api.as_staff().get("bookings?limit=1"))["next"].startswith("https://testserver/api/v1/tilleuls/bookings?")


def test_the_list_makes_as_many_queries_for_eight_bookings_as_for_one(workshop_api, django_assert_num_queries):
    staff = workshop_api().as_staff()
    staff.booked("2027-03-04 08:00")
    with CaptureQueriesContext(connection) as queries:
        ok(staff.get("bookings"))
    for_one = len(queries)
    for hour in range(10, 17):
        staff.booked(f"2027-03-04 {hour}:00")

    with django_assert_num_queries(for_one):
        assert len(ok(staff.get("bookings"))["results"]) == 8
