from datetime import date, time, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bookings.actions.cancel import cancel
from bookings.actions.waitlist import accept_offer, decline_offer, join_waitlist, leave_waitlist
from bookings.contacts import Contact
from bookings.errors import NotBookable, PriceChanged, SlotTaken
from bookings.orders import Order
from bookings.outbox.jobs import run_due_jobs
from bookings.queries.waitlist import get_entry
from bookings.scheduling.wishes import Wish
from tests.cast import CUSTOMER, book_at, workshop

THURSDAY = {"first_day": date(2027, 3, 4), "last_day": date(2027, 3, 4)}


class Line:
    """A full Thursday morning, and people waiting for it."""

    def __init__(self, run_jobs):
        self.business = workshop(hours=["09:00-11:00"])
        self.bookings = [book_at(self.business, f"2027-03-04 {start}") for start in ("09:00", "10:00")]
        self.run_jobs = run_jobs
        self.entries = {}

    def join(self, name, **wish):
        contact = Contact(name, email=f"{name}@example.com")
        request = {"order": Order("visit"), "wish": Wish(**THURSDAY, **wish), "contact": contact}
        self.entries[name] = join_waitlist(business_id=self.business.id, actor=CUSTOMER, **request).reference

    def free(self, index):
        cancel(business_id=self.business.id, actor=CUSTOMER, reference=self.bookings[index].reference)

    def do(self, action, name):
        return action(business_id=self.business.id, actor=CUSTOMER, reference=self.entries[name])

    def offers(self):
        self.run_jobs()
        entries = {name: get_entry(self.business.id, reference) for name, reference in self.entries.items()}
        return {
            name: f"{each.offer.start.astimezone(self.business.zone):%H:%M}"
            for name, each in entries.items()
            if each.offer
        }


@pytest.fixture
def line(run_jobs):
    return Line(run_jobs)


def test_a_freed_slot_is_held_for_the_first_whose_wish_it_fits(line):
    line.join("late", earliest=time(10))
    line.join("first")
    line.join("second")
    assert line.offers() == {}
    line.free(0)
    assert line.offers() == {"first": "09:00"}
    with pytest.raises(SlotTaken):
        book_at(line.business, "2027-03-04 09:00")

    booking = line.do(accept_offer, "first")
    assert (booking.start, booking.contact.name) == (line.bookings[0].start, "first")
    assert line.do(accept_offer, "first") == booking
    assert line.offers() == {}


def test_an_offer_that_lapses_goes_to_the_next_and_the_first_keeps_their_place(line, clock):
    line.join("first")
    line.join("second")
    line.free(0)
    assert line.offers() == {"first": "09:00"}
    clock.shift(timedelta(hours=2, seconds=1))
    with pytest.raises(NotBookable, match="ended"):
        line.do(accept_offer, "first")
    assert line.offers() == {"second": "09:00"}

    line.free(1)
    assert line.offers() == {"first": "10:00", "second": "09:00"}


@pytest.mark.parametrize("action", [decline_offer, leave_waitlist])
def test_an_offer_that_is_turned_down_goes_to_the_next_at_once(line, action):
    line.join("first")
    line.join("second")
    line.free(0)
    line.offers()
    line.do(action, "first")
    assert line.offers() == {"second": "09:00"}


def test_one_customer_is_not_offered_every_start_of_a_freed_morning(line):
    line.join("first")
    line.free(0)
    line.free(1)
    assert line.offers() == {"first": "09:00"}
    line.do(decline_offer, "first")
    assert line.offers() == {}


def test_an_offer_books_only_at_the_price_offered(line):
    line.join("first")
    line.free(0)
    line.offers()
    workshop(hours=["09:00-11:00"], service={"price": "70.00"})
    with pytest.raises(PriceChanged):
        line.do(accept_offer, "first")


def test_a_wait_ends_after_its_last_day(line, clock):
    line.join("first")
    line.offers()
    clock.shift(timedelta(days=4))
    line.offers()
    assert get_entry(line.business.id, line.entries["first"]).status == "expired"


def test_a_slot_that_was_free_on_joining_is_offered_only_once_a_booking_has_taken_and_left_it(line):
    line.free(0)
    line.join("first")
    workshop(hours=["09:00-11:00"], name="Renamed")
    assert line.offers() == {}

    line.bookings[0] = book_at(line.business, "2027-03-04 09:00")
    line.free(0)
    assert line.offers() == {"first": "09:00"}


def test_an_offer_is_made_again_when_the_currency_changes(line, mailoutbox):
    line.join("first")
    line.free(0)
    line.offers()
    workshop(hours=["09:00-11:00"], currency="USD")
    with pytest.raises(NotBookable, match="ended"):
        line.do(accept_offer, "first")

    assert line.offers() == {"first": "09:00"}
    run_due_jobs()
    assert "$50" in mailoutbox[-1].body


def test_joining_and_freeing_cost_the_same_queries_however_long_the_line(line):
    def queries(people):
        for name in people:
            line.join(name, earliest=time(12))
        assert run_due_jobs(only="waitlist") == 0
        for _ in range(3):
            workshop(hours=["09:00-11:00"])
        with CaptureQueriesContext(connection) as made:
            assert run_due_jobs(only="waitlist") == 1
        return len(made)

    line.offers()
    assert queries("ab") == queries("cdefghij")
