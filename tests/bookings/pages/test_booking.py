import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.test import Client

from bookings.actions.verification import check_code, request_code
from bookings.errors import SlotTaken
from bookings.models import Hold
from bookings.tenancy import scope
from tests.cast import BRUNO, CUSTOMER, at, book_at, demo_data, load, workshop

from .tab import ALICE_DETAILS, Tab, bookings_of, latest_code

THURSDAY = "2027-03-04 14:00"
HOME = {
    "answers.area": "1200",
    "answers.depth": "deep",
    "answers.extras": ["fridge", "oven"],
    "address.line": "12 Marigold Way",
    "address.postcode": "78704",
}


def at_details(clinic, local_time=THURSDAY):
    return Tab("/tilleuls/").press("service:osteo").pick(clinic, local_time).fill(ALICE_DETAILS)


def test_a_customer_books_with_answers_and_an_address(cleaners):
    tab = Tab("/brightside/").press("service:home").fill(HOME).press("step:when")
    tab.fill({"technician": "diego"}).pick(cleaners, "2027-03-04 09:00")
    assert "$248.85" in tab.text

    tab.fill({"customer.name": "Ada King", "customer.email": "ada@example.com", "notes": "Side\ndoor"}).press("confirm")

    [booking] = bookings_of(cleaners)
    assert booking.answers == {"area": 1200, "depth": "deep", "extras": ["fridge", "oven"]}
    assert (booking.price, booking.technician, booking.notes) == (Decimal("248.85"), "diego", "Side\ndoor")
    assert tab.url == f"/brightside/booking/{booking.reference}/{booking.token}/?done=booked"
    assert "Thursday, March 4 at 9:00 AM" in tab.text
    assert "Central Time (Chicago)" in tab.text


def test_the_price_follows_the_answers_and_ignores_one_being_typed():
    def total(**typed):
        return re.findall(r"\$[\d.]+", Client().post("/brightside/price/", {"service": "home", **typed}).text)[-1]

    assert total(**{"answers.area": "12", "address.postcode": "787"}) == "$55.00"
    assert total(**{"answers.area": "1200", "answers.extras": "oven"}) == "$176.00"
    assert total(**HOME) == "$248.85"


def test_every_fault_of_the_answers_and_the_address_is_named_at_once():
    tab = Tab("/brightside/?service=home").fill({"answers.area": "5", "answers.extras": "oven"}).press("step:when")

    assert (tab.status, tab.step) == (400, "needs")
    for message in (
        "from 200 to 4,000",
        "Please answer this question.",
        "Enter the street address.",
        "Enter the postcode.",
    ):
        assert message in tab.text
    assert tab.values["answers.extras"] == ["oven"]


def test_an_address_outside_the_area_stops_before_any_time_is_shown():
    tab = Tab("/brightside/?service=home").fill(HOME | {"address.postcode": "10001"}).press("step:when")

    assert tab.step == "needs"
    assert "10001 is outside the area" in tab.text


def test_a_refusal_is_given_in_the_business_own_words():
    tab = Tab("/tilleuls/?service=kine-bilan").fill({"answers.ordonnance": "no"}).press("step:when")

    assert tab.step == "needs"
    assert "A first appointment needs a prescription." in tab.text


def test_the_month_offers_only_days_with_room_and_stops_at_the_horizon():
    business = workshop(hours=["09:00-10:00"], policy={"horizon_days": 33})
    book_at(business, "2027-03-02 09:00")
    tab = Tab("/workshop/?service=visit")

    assert tab.offered("day") == [f"2027-03-{day:02}" for day in range(1, 32) if day != 2]
    assert tab.offered("slot")[:3] == [at(business, f"2027-03-0{day} 09:00").isoformat() for day in (1, 3, 4)]
    tab.press("month:2027-04-01")
    assert tab.offered("day") == ["2027-04-01", "2027-04-02", "2027-04-03"]
    assert tab.offered("month") == ["2027-03-01"]


def test_choosing_a_slot_holds_it_and_choosing_another_lets_it_go(clinic):
    tab = at_details(clinic)
    assert "holding this time for you for 10 minutes" in tab.text
    with pytest.raises(SlotTaken):
        book_at(clinic, THURSDAY, contact=BRUNO)

    tab.press("step:when").pick(clinic, "2027-03-05 10:00")

    assert book_at(clinic, THURSDAY, contact=BRUNO)
    with scope(clinic.id):
        assert Hold.objects.count() == 1


def test_choosing_another_service_ends_the_hold(clinic):
    at_details(clinic).press("step:service").press("service:kine-suivi")

    assert book_at(clinic, THURSDAY, contact=BRUNO)


def test_a_slot_lost_meanwhile_keeps_what_was_typed(clinic, clock):
    tab = at_details(clinic).fill({"notes": "Left knee"})
    clock.shift(timedelta(minutes=11))
    book_at(clinic, THURSDAY, contact=BRUNO)

    tab.press("confirm")
    assert (tab.status, tab.step) == (409, "when")
    assert at(clinic, THURSDAY).isoformat() not in tab.offered("slot")
    tab.pick(clinic, "2027-03-04 16:00").press("confirm")

    assert [(each.contact.name, each.notes) for each in bookings_of(clinic)][1] == ("Alice Martin", "Left knee")


def test_a_changed_price_is_shown_and_must_be_confirmed_again(clinic):
    tab, data = at_details(clinic), demo_data("tilleuls")
    data["services"][2]["price"] = "70.00"
    load(data)

    tab.press("confirm")
    assert "The price is now €70.00" in tab.text
    assert bookings_of(clinic) == []

    tab.press("confirm")
    assert [each.price for each in bookings_of(clinic)] == [70]


def test_a_form_sent_twice_books_once(clinic):
    tab = at_details(clinic)
    url, data = tab.submission("confirm")

    assert tab.send(url, data).url == tab.send(url, data).url
    assert "already sent this form" in tab.send(url, data | {"customer.name": "Alice Martins"}).text
    assert len(bookings_of(clinic)) == 1


def test_a_customer_who_never_saw_the_confirmation_does_not_book_twice_by_retracing_their_steps(clinic):
    tab = Tab("/tilleuls/?service=kine-suivi").pick(clinic, THURSDAY).fill(ALICE_DETAILS)
    Client().post(*tab.submission("confirm"))

    tab.press("step:when").pick(clinic, THURSDAY).press("confirm")

    assert "Your booking is confirmed" in tab.text
    assert len(bookings_of(clinic)) == 1


def test_a_bad_phone_number_is_an_error_on_its_field(clinic):
    tab = at_details(clinic).fill({"customer.phone": "06 12"}).press("confirm")

    assert [attrs["name"] for _tag, attrs in tab.document.tags if "aria-invalid" in attrs] == ["customer.phone"]
    assert tab.values["customer.name"] == ["Alice Martin"]


def test_the_language_is_the_switch_then_the_browser_then_the_business():
    def language(url, accepted):
        return Tab(url, accepted).response["Content-Language"]

    assert language("/tilleuls/?lang=en", "fr") == "en"
    assert language("/tilleuls/", "de, en-US;q=0.8, fr;q=0.5") == "en"
    assert (language("/tilleuls/?lang=xx", "de"), language("/brightside/", "")) == ("fr", "en")


def test_switching_language_keeps_the_form_and_lasts_to_the_confirmation(clinic):
    tab = at_details(clinic).press("stay", formaction="lang=fr").press("confirm")

    assert "Jeudi 4 mars à 14h00" in tab.text
    assert bookings_of(clinic)[0].contact.language == "fr"


def test_an_arrival_window_stands_in_for_the_exact_time():
    business = workshop(service={"arrival_window_minutes": 120})
    tab = Tab("/workshop/?service=visit")
    assert "08:00 – 10:00" in tab.text

    tab.pick(business, THURSDAY).fill(ALICE_DETAILS).press("confirm")

    assert "arriving between 14:00 and 16:00" in tab.text


def test_a_service_for_staff_is_neither_listed_nor_reachable():
    business = workshop(service={"audience": "staff", "name": "Inspection"})
    forged = {"service": "visit", "start": at(business, THURSDAY).isoformat(), "do": "confirm", **ALICE_DETAILS}

    for tab in (Tab("/workshop/"), Tab("/workshop/?service=visit"), Tab("/workshop/").send("/workshop/", forged)):
        assert tab.step == "service"
        assert "Inspection" not in tab.text
    assert bookings_of(business) == []


def test_a_service_for_existing_customers_needs_their_code():
    book_at(workshop(), "2027-03-02 09:00")
    business = workshop(service={"audience": "existing_customers"})
    tab = Tab("/workshop/").press("service:visit")
    skipping = tab.values | {"start": at(business, THURSDAY).isoformat(), "do": "confirm"} | ALICE_DETAILS
    assert tab.send("/workshop/", skipping).step == "identity"

    tab.fill({"contact": "alice@example.com"}).press("identify:send").fill({"code": "no"}).press("identify:check")
    assert "This code is wrong" in tab.text
    tab.fill({"code": latest_code(business)}).press("identify:check").pick(business, THURSDAY).press("confirm")

    assert len(bookings_of(business)) == 2


@pytest.mark.parametrize("junk", ["\x00", "9" * 5000, "nan", "1971-01-01T00:00+23:00"])
def test_junk_in_any_field_never_breaks_the_page(cleaners, junk):
    tab = Tab("/brightside/?service=home").fill(HOME).press("step:when").pick(cleaners, "2027-03-04 09:00")
    whole = tab.values | {"recurrence.every": "1w", "customer.name": "Ada", "customer.email": "ada@example.com"}
    groups = [
        ("visitor", "proof", "technician", "month", "day", "held_until", "terms.price", "idempotency_key"),
        ("recurrence.count", "recurrence.weekdays", "exceptions.2027-03-11", f"exceptions.{junk}", "wish.from"),
        ("answers.area", "address.postcode", "challenge", "code"),
        ("start", "wish.to", "notes"),
        ("service", "step"),
    ]
    for names in groups:
        for command in ("step:when", "dates", "confirm", "join", f"slot:{junk}", f"day:{junk}", "identify:check"):
            response = Client().post("/brightside/", whole | dict.fromkeys(names, junk) | {"do": command})
            assert response.status_code < 500


@pytest.mark.parametrize("step", ["needs", "when", "details", "waitlist"])
def test_going_back_to_a_step_of_a_draft_that_is_gone_starts_afresh(clinic, step):
    tab = Tab("/tilleuls/")
    tab.send("/tilleuls/", tab.values | {"do": f"step:{step}"})

    assert (tab.status, tab.step) == (200, "service")
    assert "no such service" not in tab.text


def test_only_a_proved_customer_is_warned_of_their_other_visit_at_that_time(clinic):
    business = workshop(technicians=("ana", "ben", "cy"))
    book_at(business, THURSDAY)
    token = request_code(business_id=business.id, actor=CUSTOMER, contact="alice@example.com")
    check_code(business_id=business.id, actor=CUSTOMER, token=token, code=latest_code(business))
    tab = Tab("/workshop/?service=visit").pick(business, THURSDAY).fill(ALICE_DETAILS).press("stay")
    assert "already has a visit" not in tab.text

    assert "already has a visit" in tab.send("/workshop/", tab.values | {"proof": token, "do": "stay"}).text
