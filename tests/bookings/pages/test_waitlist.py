from datetime import date, time, timedelta

import pytest

from bookings.actions.absences import add_time_off
from bookings.actions.cancel import cancel
from bookings.actions.waitlist_offers import OFFERS
from bookings.models import WaitlistEntry
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope
from tests.cast import BRUNO, STAFF, at, book_at, workshop

from .tab import ALICE_DETAILS, Tab, bookings_of

WISH = {"wish.from": "2027-03-04", "wish.to": "2027-03-05", "wish.weekdays": ["3", "4"], "wish.part": "morning"}


@pytest.fixture
def business():
    """Full on Thursday and on Friday."""
    business = workshop(hours=["09:00-10:00"])
    for day in ("04", "05"):
        book_at(business, f"2027-03-{day} 09:00", contact=BRUNO)
    return business


def at_the_form():
    return Tab("/workshop/?service=visit").press("step:waitlist").fill(WISH | ALICE_DETAILS)


def free(business, index):
    cancel(business_id=business.id, actor=STAFF, reference=bookings_of(business)[index].reference)
    run_due_jobs(only=OFFERS.name)


@pytest.fixture
def offer(business):
    tab = at_the_form().press("join")
    free(business, 0)
    return tab.open(tab.url)


def alices(business):
    return [each.start for each in bookings_of(business) if each.contact.name == "Alice Martin"]


def test_joining_twice_takes_one_place_with_the_wish_given(business):
    tab = at_the_form()
    form = tab.submission("join")

    assert "You are on the waitlist" in tab.send(*form).send(*form).text
    with scope(business.id):
        wish = WaitlistEntry.objects.get().wish
    assert (wish.last_day, wish.weekdays, wish.latest) == (date(2027, 3, 5), {3, 4}, time(11, 59))


@pytest.mark.parametrize(
    ("typed", "message"),
    [({"customer.email": ""}, "Enter an e-mail address"), ({"wish.to": "2027-03-02"}, "No day and time to come")],
)
def test_a_place_that_could_bring_no_offer_is_refused(business, typed, message):
    tab = at_the_form().fill(typed).press("join")

    assert tab.step == "waitlist"
    assert message in tab.text


def test_an_offer_is_booked_by_its_button_and_not_by_its_link(business, offer):
    assert "Thursday 4 March at 09:00" in offer.text
    assert alices(business) == []
    form = offer.submission("accept")

    assert "Your booking is confirmed" in offer.send(*form).send(*form).text
    assert alices(business) == [at(business, "2027-03-04 09:00")]


@pytest.mark.parametrize(("answer", "shown"), [("decline", "you keep your place"), ("leave", "no longer on")])
def test_declining_or_leaving_frees_the_slot(business, offer, answer, shown):
    assert shown in offer.press(answer).text
    assert book_at(business, "2027-03-04 09:00", contact=BRUNO)


def test_a_page_left_open_does_not_accept_a_later_offer(business, offer, clock):
    form = offer.submission("accept")
    clock.shift(timedelta(hours=3))
    assert "This offer has ended." in offer.send(*form).text

    free(business, 1)

    assert "Friday 5 March at 09:00" in offer.send(*form).text
    assert alices(business) == []


def test_a_full_day_leads_to_its_own_waitlist_and_a_closed_one_does_not(business):
    closure = {"start": at(business, "2027-03-08 00:00"), "end": at(business, "2027-03-09 00:00")}
    add_time_off(business_id=business.id, actor=STAFF, technician="ana", **closure)
    tab = Tab("/workshop/?service=visit")
    assert tab.offered("wait") == ["2027-03-04", "2027-03-05"]

    assert "Thursday 4 March is full." in tab.press("wait:2027-03-04").text
    tab.fill(ALICE_DETAILS).press("join")
    with scope(business.id):
        wish = WaitlistEntry.objects.get().wish
    assert wish.first_day == wish.last_day == date(2027, 3, 4)
    assert "free already" not in tab.text


def test_the_default_wish_is_shown_what_is_free_and_offered_only_what_opens(business, mailoutbox):
    tab = Tab("/workshop/?service=visit").press("step:waitlist").fill(ALICE_DETAILS).press("join")
    run_due_jobs()
    assert "Some times that suit you are free already" in tab.open(tab.url).text
    assert [mail.subject for mail in mailoutbox if "alice@example.com" in mail.to] == ["You are on the waitlist"]

    free(business, 1)
    assert "Friday 5 March at 09:00" in tab.open(tab.url).text
