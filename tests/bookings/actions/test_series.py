from dataclasses import replace
from datetime import date, timedelta

import pytest
from django.utils import timezone

from bookings.actions.absences import add_time_off
from bookings.actions.cancel import cancel
from bookings.actions.series import book_series
from bookings.actions.series_changes import cancel_following, move_following
from bookings.errors import Invalid, NotBookable, NotFound, SeriesClash
from bookings.models import Booking
from bookings.orders import Move, Order
from bookings.queries.series import Schedule, get_series, preview_series
from bookings.scheduling.recurrence import Recurrence
from bookings.tenancy import scope
from tests.cast import ALICE, BRUNO, CUSTOMER, STAFF, at, book_at, workshop

VISIT = Order("visit")
A_YEAR = {"horizon_days": 365}


def repeat(business, start, exceptions=None, key="", **rule):
    schedule = Schedule(at(business, start), Recurrence(**rule), exceptions or {})
    return book_series(
        business_id=business.id, actor=CUSTOMER, order=VISIT, schedule=schedule, contact=ALICE, idempotency_key=key
    )


def shift(business, series, index, start, **options):
    move = Move(series.bookings[index].reference, options.pop("technician", ""))
    return move_following(
        business_id=business.id,
        actor=CUSTOMER,
        series=series.reference,
        move=move,
        start=at(business, start),
        **options,
    )


def visits(business, series):
    return [
        f"{each.start.astimezone(business.zone):%m-%d %H:%M}" for each in series.bookings if each.status == "confirmed"
    ]


def test_a_series_keeps_its_wall_time_across_the_clock_change(events):
    business = workshop(policy=A_YEAR)
    series = repeat(business, "2027-10-19 10:00", count=3)
    assert [f"{booking.start:%d %H:%M}" for booking in series.bookings] == ["19 08:00", "26 08:00", "02 09:00"]
    assert [event.kind for event in events(business, "") if event.data.get("notify")] == ["series.created"]


def test_a_clash_is_named_with_another_time_and_nothing_is_dropped_silently():
    business = workshop(policy=A_YEAR)
    book_at(business, "2027-06-22 09:30", contact=BRUNO)
    schedule = Schedule(at(business, "2027-06-15 10:00"), Recurrence(count=3))

    (clash,) = preview_series(business.id, VISIT, schedule, actor=CUSTOMER).clashes
    assert (clash.day, clash.clash, clash.alternative) == (
        date(2027, 6, 22),
        "overlap",
        at(business, "2027-06-22 10:30"),
    )
    with pytest.raises(SeriesClash, match="Tuesday 22 June"):
        repeat(business, "2027-06-15 10:00", count=3)
    with scope(business.id):
        assert Booking.objects.count() == 1

    series = repeat(business, "2027-06-15 10:00", {clash.day: clash.alternative}, count=3)
    assert visits(business, series) == ["06-15 10:00", "06-22 10:30", "06-29 10:00"]


def test_a_holiday_can_be_skipped_and_stays_on_record():
    business = workshop(public_holidays=True)
    series = repeat(business, "2027-03-22 10:00", {date(2027, 3, 29): None}, count=3)
    assert visits(business, series) == ["03-22 10:00", "04-05 10:00"]
    assert [(gap.day, gap.settled) for gap in series.gaps] == [(date(2027, 3, 29), True)]


def test_the_technician_who_can_come_every_time_gets_the_series():
    business = workshop(technicians=["ana", "bea"])
    book_at(business, "2027-03-16 10:00", Order("visit", technician="ana"), BRUNO)
    assert {booking.technician for booking in repeat(business, "2027-03-02 10:00", count=4).bookings} == {"bea"}


@pytest.mark.parametrize(("interval", "price"), [(1, "42.50"), (2, "45.00"), (4, "50.00")])
def test_the_discount_follows_the_frequency(interval, price):
    business = workshop(discounts={"weekly": 15, "fortnightly": 10})
    series = repeat(business, "2027-03-02 10:00", interval=interval, count=2)
    assert {str(booking.price) for booking in series.bookings} == {price}


def test_only_the_first_visit_must_be_within_the_horizon():
    business = workshop(policy={"horizon_days": 10})
    assert len(repeat(business, "2027-03-02 10:00", count=8).bookings) == 8
    with pytest.raises(NotBookable, match="10 days ahead"):
        repeat(business, "2027-03-17 10:00", count=2)


@pytest.mark.parametrize(
    "bad",
    [
        {"count": 0},
        {"count": 105},
        {"interval": 0},
        {"interval": 52, "count": 50},
        {"weekdays": frozenset({7})},
        {"count": 1, "exceptions": {date(2027, 3, 2): None}},
        {"exceptions": {date(2027, 3, 3): None}},
    ],
)
def test_a_senseless_schedule_is_invalid(bad):
    with pytest.raises(Invalid):
        repeat(workshop(), "2027-03-02 10:00", **bad)


def test_the_same_key_books_one_series():
    business = workshop()
    assert repeat(business, "2027-03-02 10:00", key="k", count=3) == repeat(
        business, "2027-03-02 10:00", key="k", count=3
    )


def test_an_open_series_stays_booked_past_the_horizon_and_records_what_it_could_not_book(clock, run_jobs):
    business = workshop(policy={"horizon_days": 7})
    series = repeat(business, "2027-03-02 10:00")
    away = {"start": at(business, "2027-05-04 00:00"), "end": at(business, "2027-05-05 00:00")}
    add_time_off(business_id=business.id, actor=STAFF, technician="ana", **away)

    for _ in range(3):
        clock.shift(timedelta(days=10))
        run_jobs()
        series = get_series(business.id, series.reference)
        assert series.bookings[-1].start > timezone.now() + timedelta(days=7 + 30)
    assert [(gap.day, gap.rule, gap.settled) for gap in series.gaps] == [(date(2027, 5, 4), "time_off", False)]
    assert {visit[-5:] for visit in visits(business, series)} == {"10:00"}
    assert len(series.bookings) == 11

    workshop(policy={"horizon_days": 120})
    run_jobs()
    assert get_series(business.id, series.reference).bookings[-1].start > timezone.now() + timedelta(days=150)


def test_moving_the_following_visits_keeps_references_and_skips():
    business = workshop()
    series = repeat(business, "2027-03-02 10:00", count=5)
    cancel(business_id=business.id, actor=CUSTOMER, reference=series.bookings[3].reference)

    moved = shift(business, series, 1, "2027-03-11 14:00")
    assert visits(business, moved) == ["03-02 10:00", "03-11 14:00", "03-18 14:00", "04-01 14:00"]
    assert {each.reference for each in moved.bookings} == {each.reference for each in series.bookings}
    again = shift(business, moved, 2, "2027-03-17 09:00")
    assert visits(business, again) == ["03-02 10:00", "03-11 14:00", "03-17 09:00", "03-31 09:00"]


def test_each_visit_can_take_the_time_that_the_next_is_leaving():
    business = workshop()
    series = repeat(business, "2027-03-02 10:00", count=3)
    assert visits(business, shift(business, series, 0, "2027-03-09 10:00")) == [
        "03-09 10:00",
        "03-16 10:00",
        "03-23 10:00",
    ]


def test_one_weekday_of_two_can_be_exchanged():
    business = workshop()
    series = repeat(business, "2027-03-08 10:00", weekdays=frozenset({0, 3}), count=4)
    moved = shift(business, series, 0, "2027-03-09 10:00")
    assert visits(business, moved) == ["03-09 10:00", "03-11 10:00", "03-16 10:00", "03-18 10:00"]


def test_a_move_that_clashes_changes_nothing_until_the_date_is_settled():
    business = workshop()
    series = repeat(business, "2027-03-02 10:00", count=3)
    book_at(business, "2027-03-16 15:00", contact=BRUNO)
    with pytest.raises(SeriesClash):
        shift(business, series, 1, "2027-03-09 15:00")
    assert get_series(business.id, series.reference) == series

    moved = shift(business, series, 1, "2027-03-09 15:00", exceptions={date(2027, 3, 16): None})
    assert visits(business, moved) == ["03-02 10:00", "03-09 15:00"]


def test_a_moved_open_series_goes_on_at_its_new_time_with_its_new_technician(clock, run_jobs):
    business = workshop(technicians=["ana", "bea"], policy={"horizon_days": 14})
    series = shift(business, repeat(business, "2027-03-02 10:00"), 1, "2027-03-10 16:00", technician="bea")
    clock.shift(timedelta(days=20))
    run_jobs()

    later = get_series(business.id, series.reference).bookings[1:]
    assert len(later) > len(series.bookings)
    assert {(f"{each.start.astimezone(business.zone):%a %H:%M}", each.technician) for each in later} == {
        ("Wed 16:00", "bea")
    }


def test_cancelling_the_following_visits_ends_the_series(clock, run_jobs, events):
    business = workshop(policy={"horizon_days": 7})
    series, other = repeat(business, "2027-03-02 10:00"), repeat(business, "2027-03-02 12:00", count=2)
    ending = {"business_id": business.id, "actor": CUSTOMER, "series": series.reference}
    with pytest.raises(NotFound):
        cancel_following(**ending, reference=other.bookings[0].reference)

    for _ in range(2):
        cancel_following(**ending, reference=series.bookings[2].reference)
    clock.shift(timedelta(days=30))
    run_jobs()
    ended = get_series(business.id, series.reference)
    assert (ended.ended, visits(business, ended)) == (True, ["03-02 10:00", "03-09 10:00"])
    assert len(events(business, "series.cancelled")) == 1
    assert replace(other, bookings=()) == replace(get_series(business.id, other.reference), bookings=())
