from dataclasses import replace

import pytest
from icalendar import Calendar

from bookings.actions.cancel import cancel
from bookings.actions.restore import restore
from bookings.actions.series import book_series
from bookings.calendars.feeds import feed_content, feed_url, open_feed
from bookings.contacts import Contact
from bookings.errors import NotBookable, NotOnline
from bookings.models import Booking, Customer
from bookings.models.messages import Kind, Status
from bookings.orders import Order
from bookings.outbox.jobs import run_due_jobs
from bookings.queries.bookings import get_booking
from bookings.queries.series import Schedule, get_series
from bookings.reports.content import Days
from bookings.reports.totals import totals
from bookings.scheduling.recurrence import Recurrence
from bookings.tenancy import scope
from tests.bookings.messaging.steps import THURSDAY, messages
from tests.cast import BRUNO, CUSTOMER, STAFF, at, book_at, workshop
from tests.office import office_client

JANE = Contact("Jane Doe", email="jane@example.com", language="en")


@pytest.fixture
def business(clinic, clock):
    return workshop()


@pytest.fixture
def booking(business):
    booking = book_at(business, THURSDAY, contact=JANE)
    run_due_jobs()
    return booking


def do(action, business, booking, actor=CUSTOMER, **options):
    return action(business_id=business.id, actor=actor, reference=booking.reference, **options)


def subjects(mailoutbox):
    return [mail.subject.partition(":")[0].removeprefix("Appointment ") for mail in mailoutbox]


def test_the_customer_is_told_and_gets_their_calendar_entry_and_reminder_back(business, booking, mailoutbox):
    for action in (cancel, restore, restore):
        do(action, business, booking)
        run_due_jobs()

    assert subjects(mailoutbox)[-2:] == ["cancelled", "confirmed"]
    calendar = Calendar.from_ical(mailoutbox[-1].attachments[0].get_payload(decode=True))
    (event,) = calendar.walk("VEVENT")
    assert (calendar["method"], event["status"], event["sequence"]) == ("REQUEST", "CONFIRMED", 2)
    assert [each.status for each in messages(business, kind=Kind.REMINDER)] == [Status.SCHEDULED]


@pytest.mark.parametrize(("notify", "told"), [(True, ["confirmed"]), (False, [])])
def test_a_cancellation_undone_before_its_message_left_is_never_told(business, booking, mailoutbox, notify, told):
    mailoutbox.clear()
    do(cancel, business, booking)
    do(restore, business, booking, STAFF, notify=notify)
    run_due_jobs()

    assert subjects(mailoutbox) == told


def test_cancelling_and_undoing_in_turn_cannot_flood_an_inbox(business, mailoutbox, settings):
    settings.RATE_LIMITS, settings.MESSAGES_BY_SOURCE = True, (3, 50)
    stranger = replace(CUSTOMER, source="a" * 32)
    booking = book_at(business, THURSDAY, contact=JANE, actor=stranger)
    for action in (cancel, restore) * 5:
        run_due_jobs()
        do(action, business, booking, stranger)

    assert subjects(mailoutbox) == ["confirmed", "cancelled"] * 2


def test_the_figures_and_the_technician_s_feed_have_it_again(business, booking):
    feed = open_feed(business_id=business.id, actor=STAFF, technician="ana", detailed=False)
    token, day = feed_url(business, feed).rpartition("/")[2].removesuffix(".ics"), business.local_date(booking.start)

    def seen():
        with scope(business.id):
            figures = totals(business, Days(day, day))
        return figures.cancelled, feed_content(business, token).count(b"BEGIN:VEVENT")

    do(cancel, business, booking)
    assert seen() == (1, 0)
    do(restore, business, booking)
    assert seen() == (0, 1)


def test_a_skipped_visit_of_a_series_comes_back_unless_another_has_its_date(business):
    schedule = Schedule(at(business, THURSDAY), Recurrence(count=3))
    series = book_series(business_id=business.id, actor=CUSTOMER, order=Order("visit"), schedule=schedule, contact=JANE)
    _first, second, third = series.bookings

    do(cancel, business, second)
    do(restore, business, second)
    assert [each.status for each in get_series(business.id, series.reference).bookings] == ["confirmed"] * 3

    do(cancel, business, second)
    with scope(business.id):
        Booking.objects.filter(pk=third.id).update(occurrence=second.occurrence)
    with pytest.raises(NotBookable, match="taken its place"):
        do(restore, business, second, STAFF)


def test_a_customer_cannot_undo_what_the_office_cancelled_nor_anyone_an_erased_customer_s(business, booking):
    do(cancel, business, booking, STAFF)
    with pytest.raises(NotOnline):
        do(restore, business, booking)

    with scope(business.id):
        Customer.objects.update(erased=True)
    with pytest.raises(NotBookable, match="erased"):
        do(restore, business, booking, STAFF)


def test_staff_undo_it_from_its_page_while_its_time_is_free(business, booking):
    client, page = office_client(business, "office"), f"/admin/booking/{booking.reference}"
    assert f"{page}/restore/" not in client.get(f"{page}/view/").text
    do(cancel, business, booking, STAFF)
    assert f"{page}/restore/" in client.get(f"{page}/view/").text

    rival = book_at(business, THURSDAY, contact=BRUNO)
    assert client.post(f"{page}/restore/", {"sequence": 1}).context["form"].non_field_errors()
    assert get_booking(business.id, booking.reference).status == "cancelled"
    do(cancel, business, rival)
    shown = client.post(f"{page}/restore/", {"sequence": 1, "notify": "on"}, follow=True).text

    assert "The booking is back." in shown
    assert get_booking(business.id, booking.reference).status == "confirmed"
