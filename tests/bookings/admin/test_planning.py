"""Series, the waitlist, time off and repairs."""

from datetime import date, time

import pytest

from bookings.models import SeriesGap
from bookings.orders import Order
from bookings.outbox.jobs import run_due_jobs
from bookings.queries.availability import free_slots
from bookings.queries.bookings import get_booking
from bookings.queries.series import get_series
from bookings.tenancy import scope
from tests import cast
from tests.bookings.admin.forms import errors, events, shown_values, submit
from tests.cast import BRUNO, book_at
from tests.office import office_client

pytestmark = pytest.mark.usefixtures("clock", "businesses")

CALLER = {"customer_name": "Zoé Roux", "customer_phone": "06 12 34 56 78"}
THURSDAYS = {**CALLER, "day": "2027-03-04", "time": "14:00", "repeat": "week", "recurrence_count": 4}


def visits(business, reference):
    bookings = get_series(business.id, reference).bookings
    return [f"{each.start.astimezone(business.zone):%d %H:%M}" for each in bookings if each.status == "confirmed"]


def start_series(business, client):
    return get_series(business.id, submit(client, "/admin/book/", **THURSDAYS).url.split("/")[3])


def test_a_series_names_its_clashes_before_booking_and_drops_no_date_silently():
    shop = cast.workshop()
    client = office_client(shop)
    for day in ("11", "18"):
        book_at(shop, f"2027-03-{day} 14:00", contact=BRUNO)

    preview = submit(client, "/admin/book/", **THURSDAYS, _refresh="dates")
    refused = submit(client, "/admin/book/", **THURSDAYS)
    moved, skipped = preview.context["clashes"]
    choices = {"clash_2027-03-11": moved.alternative.isoformat(), "clash_2027-03-18": "skip"}
    reference = submit(client, refused, **choices).url.split("/")[3]

    assert (moved.day, skipped.day) == (date(2027, 3, 11), date(2027, 3, 18))
    assert "11 March" in errors(refused)["__all__"]
    assert visits(shop, reference) == ["04 14:00", f"11 {moved.alternative.astimezone(shop.zone):%H:%M}", "25 14:00"]


def test_this_and_the_following_move_once_each_clash_is_settled():
    shop = cast.workshop()
    client = office_client(shop)
    series = start_series(shop, client)
    for day in ("19", "26"):
        book_at(shop, f"2027-03-{day} 10:00", contact=BRUNO)

    url = f"/admin/booking/{series.bookings[1].reference}/move/?reach=following"
    refused = submit(client, url, day="2027-03-12", time="10:00")
    half_settled = submit(client, refused, **{"clash_2027-03-19": "skip"})
    assert len(visits(shop, series.reference)) == 4
    submit(client, half_settled, **{"clash_2027-03-26": "skip"})

    assert visits(shop, series.reference) == ["04 14:00", "12 10:00"]


def test_one_visit_the_following_ones_or_the_whole_series_can_be_cancelled():
    shop = cast.workshop()
    client = office_client(shop)
    series = start_series(shop, client)
    _first, second, _third, fourth = (f"/admin/booking/{each.reference}/cancel/" for each in series.bookings)

    submit(client, second)
    assert visits(shop, series.reference) == ["04 14:00", "18 14:00", "25 14:00"]
    submit(client, fourth, reach="following")
    assert visits(shop, series.reference) == ["04 14:00", "18 14:00"]
    submit(client, f"/admin/series/{series.reference}/end/")
    assert visits(shop, series.reference) == []


def test_a_date_that_could_not_be_booked_needs_attention_until_it_is_settled():
    shop = cast.workshop()
    client = office_client(shop)
    series = start_series(shop, client)
    with scope(shop.id):
        SeriesGap.objects.create(series_id=series.id, day=date(2027, 4, 1), rule="overlap")

    assert "1 date of a series could not be booked" in client.get("/admin/").text
    assert "Already taken" in client.get(f"/admin/series/{series.reference}/").text
    client.post(f"/admin/series/{series.reference}/settle/", {"day": "2027-04-01"})
    assert "could not be booked" not in client.get("/admin/").text


def test_the_office_adds_callers_to_the_waitlist_and_answers_offers_for_them():
    shop = cast.workshop(hours=["09:00-10:00"])
    client, taken = office_client(shop), book_at(shop, "2027-03-04 09:00")
    for name in ("First", "Second"):
        wish = {"customer_name": name, "first_day": "2027-03-04", "last_day": "2027-03-04"}
        submit(client, "/admin/waitlist/add/", **CALLER | wish)
    submit(client, f"/admin/booking/{taken.reference}/cancel/")

    def answer_the_offer(answer):
        run_due_jobs(only="waitlist")
        (entry,) = [entry for entry, offer, _wish in client.get("/admin/waitlist/").context["line"] if offer]
        client.post(f"/admin/waitlist/{entry.reference}/answer/", {"answer": answer})
        return entry.contact_name

    assert [answer_the_offer("decline"), answer_the_offer("accept")] == ["First", "Second"]
    (closed,) = client.get("/admin/waitlist/").context["closed"]
    assert (closed.booking.contact_name, closed.booking.start_at) == ("Second", taken.start)


def starts_on(business, day):
    slots = free_slots(business.id, Order("visit"), day, day, actor=cast.STAFF)
    return [slot.start.astimezone(business.zone).time() for slot in slots]


def test_a_closure_and_extra_hours_change_the_slots_until_they_are_removed():
    shop, sunday = cast.workshop(hours=["09:00-10:00"]), date(2027, 3, 28)
    client = office_client(shop)

    submit(client, "/admin/time-off/extra-hours/add/", day=sunday, opens="22:30", closes="23:30")
    assert starts_on(shop, sunday) == [time(9), time(22, 30)]
    submit(client, "/admin/time-off/add/", technician="*", day="2027-03-27", last_day=sunday)
    assert (starts_on(shop, sunday), starts_on(shop, date(2027, 3, 29))) == ([], [time(9)])

    listed = client.get("/admin/time-off/").context
    ((closure, span),) = listed["time_off"]
    assert span == "Saturday 27 March – Sunday 28 March"
    client.post(f"/admin/time-off/{closure.pk}/remove/")
    client.post(f"/admin/time-off/extra-hours/{listed['extra_hours'][0].pk}/remove/")
    assert starts_on(shop, sunday) == [time(9)]


def test_time_off_must_name_who_is_away_and_end_after_it_begins():
    client = office_client(cast.workshop())

    nobody = submit(client, "/admin/time-off/add/", day="2027-03-04")

    assert list(errors(nobody)) == ["technician"]
    assert list(errors(submit(client, nobody, technician="ana", last_day="2027-03-02"))) == ["last_day"]


def test_time_off_over_bookings_leads_to_proposals_and_only_those_ticked_are_applied():
    shop = cast.workshop(technicians=("ana", "bob"))
    client = office_client(shop)
    first, second = (book_at(shop, f"2027-03-04 {hour}:00", Order("visit", technician="ana")) for hour in (10, 14))

    assert submit(client, "/admin/time-off/add/", technician="ana", day="2027-03-04").url == "/admin/repair/"
    page = client.get("/admin/repair/")
    submit(client, page, changes=shown_values(page)["changes"][:1], notify=None)

    assert [get_booking(shop.id, each.reference).technician for each in (first, second)] == ["bob", "ana"]
    assert [event["notify"] for event in events(shop, "booking.moved")] == [False]


def test_proposals_are_applied_together_or_not_at_all():
    shop = cast.workshop(technicians=("ana", "bob"))
    client = office_client(shop)
    first, second = (book_at(shop, f"2027-03-04 {hour}:00", Order("visit", technician="ana")) for hour in (10, 14))
    submit(client, "/admin/time-off/add/", technician="ana", day="2027-03-04")
    page = client.get("/admin/repair/")
    book_at(shop, "2027-03-04 14:00", contact=BRUNO)

    assert second.reference in errors(submit(client, page))["__all__"]
    assert get_booking(shop.id, first.reference).technician == "ana"
