from dataclasses import replace
from datetime import date, timedelta

import pytest

from bookings.actions.absences import add_time_off
from bookings.actions.cancel import cancel
from bookings.actions.progress import Step, record_progress
from bookings.actions.rearrange import Change, rearrange, swap
from bookings.actions.reschedule import reschedule
from bookings.errors import Forbidden, NotBookable, NotFound, SlotTaken, TermsChanged
from bookings.orders import Move, Order, Terms
from bookings.queries.availability import free_slots
from bookings.queries.bookings import get_booking
from bookings.queries.repairs import propose_repairs
from tests import cast
from tests.cast import BRUNO, CUSTOMER, STAFF, at, book_at, workshop


def move(business, booking, start, actor=CUSTOMER, technician="", **options):
    wanted = Move(booking.reference, technician)
    return reschedule(business_id=business.id, actor=actor, move=wanted, start=at(business, start), **options)


def drop(business, booking, actor=CUSTOMER, **options):
    return cancel(business_id=business.id, actor=actor, reference=booking.reference, **options)


def step(business, booking, which, actor=STAFF):
    return record_progress(business_id=business.id, actor=actor, reference=booking.reference, step=which)


def test_a_move_may_overlap_itself_and_a_refused_one_changes_nothing():
    business = workshop(service={"minutes": 120})
    booking = book_at(business, "2027-03-02 10:00")
    book_at(business, "2027-03-02 13:00", contact=BRUNO)
    listed = free_slots(business.id, Move(booking.reference), date(2027, 3, 2), date(2027, 3, 2), actor=CUSTOMER)
    assert at(business, "2027-03-02 10:30") in [slot.start for slot in listed]

    moved = move(business, booking, "2027-03-02 10:30")
    with pytest.raises(SlotTaken):
        move(business, booking, "2027-03-02 13:00")
    assert get_booking(business.id, booking.reference) == moved
    assert (moved.start, moved.sequence) == (at(business, "2027-03-02 10:30"), 1)


def test_a_move_keeps_what_was_agreed_whatever_the_catalogue_says_now():
    business = workshop(technicians=["ana", "bea"])
    booking = book_at(business, "2027-03-02 10:00", Order("visit", technician="bea"))
    workshop(technicians=["ana", "bea"], service={"price": "90.00", "minutes": 30, "crew": 2})

    moved = move(business, booking, "2027-03-03 10:00")
    assert (moved.quote, moved.crew) == (booking.quote, ("bea",))


def test_a_move_takes_another_technician_when_its_own_is_busy():
    business = workshop(technicians=["ana", "bea"])
    booking = book_at(business, "2027-03-02 10:00", Order("visit", technician="bea"))
    book_at(business, "2027-03-03 10:00", Order("visit", technician="bea"), BRUNO)
    assert move(business, booking, "2027-03-03 10:00").technician == "ana"


def test_a_booking_of_an_archived_service_can_still_be_moved():
    business = workshop()
    booking = book_at(business, "2027-03-02 10:00")
    data = cast.workshop_data(service={"key": "other"})
    data["technicians"][0]["services"] = ["other"]
    cast.load(data)
    assert move(business, booking, "2027-03-03 10:00").service == "visit"


def test_within_the_cut_off_a_customer_cannot_move_and_cancels_late(clinic, clock):
    mine, theirs = book_at(clinic, "2027-03-02 10:00"), book_at(clinic, "2027-03-02 11:00", contact=BRUNO)
    clock.shift(timedelta(hours=5))

    with pytest.raises(NotBookable, match="less than 24 hours"):
        move(clinic, mine, "2027-03-09 10:00")
    with pytest.raises(TermsChanged):
        drop(clinic, mine, terms=Terms(late=False))
    assert drop(clinic, mine).late
    assert not drop(clinic, move(clinic, theirs, "2027-03-02 14:00", STAFF), STAFF).late


def test_cancelling_frees_the_time_once_and_for_all(clinic, events):
    booking = book_at(clinic, "2027-03-04 10:00")
    assert drop(clinic, booking) == drop(clinic, booking)
    assert len(events(clinic, "booking.cancelled")) == 1
    assert get_booking(clinic.id, booking.reference).crew == ("elise",)
    assert book_at(clinic, "2027-03-04 10:00", contact=BRUNO)
    for start in ("2027-03-04 10:00", "2027-03-05 10:00"):
        with pytest.raises(NotBookable, match="cancelled"):
            move(clinic, booking, start)


def test_a_change_made_since_the_read_back_refuses_the_next(clinic):
    booking = book_at(clinic, "2027-03-04 10:00")
    move(clinic, booking, "2027-03-04 11:00", STAFF)
    with pytest.raises(TermsChanged):
        drop(clinic, booking, terms=Terms(sequence=booking.sequence))
    with pytest.raises(TermsChanged):
        move(clinic, booking, "2027-03-05 11:00", terms=Terms(sequence=booking.sequence))


def test_another_business_cannot_reach_a_booking(clinic, cleaners):
    booking = book_at(clinic, "2027-03-04 10:00")
    with pytest.raises(NotFound):
        drop(cleaners, booking, STAFF)


def test_progress_keeps_the_first_time_of_each_step(clinic, clock):
    booking = book_at(clinic, "2027-03-04 10:00")
    with pytest.raises(NotBookable, match="too early"):
        step(clinic, booking, Step.ON_THE_WAY)
    clock.move_to(booking.start)
    with pytest.raises(Forbidden):
        step(clinic, booking, Step.COMPLETED, CUSTOMER)

    for which in (Step.ON_THE_WAY, Step.STARTED, Step.STARTED, Step.COMPLETED):
        clock.shift(timedelta(minutes=10))
        step(clinic, booking, which)
    done = get_booking(clinic.id, booking.reference)
    minutes = [
        (moment - booking.start) // timedelta(minutes=1)
        for moment in (done.on_the_way_at, done.started_at, done.finished_at)
    ]
    assert (done.status, minutes) == ("completed", [10, 20, 40])
    with pytest.raises(NotBookable, match="over"):
        drop(clinic, booking, STAFF)


def test_a_no_show_frees_its_time_and_cannot_be_reopened_over_someone_else(clock):
    business = workshop(service={"minutes": 120})
    absent = book_at(business, "2027-03-02 10:00")
    clock.move_to(absent.start + timedelta(minutes=20))
    step(business, absent, Step.NO_SHOW)
    walk_in = book_at(business, "2027-03-02 10:30", contact=BRUNO)

    with pytest.raises(SlotTaken):
        step(business, absent, Step.REOPENED)
    drop(business, walk_in)
    assert step(business, absent, Step.REOPENED).status == "confirmed"
    with pytest.raises(SlotTaken):
        book_at(business, "2027-03-02 10:30", contact=BRUNO)


def test_two_visits_swap_or_neither_moves():
    business = workshop(technicians=["ana", "bea"])
    first = book_at(business, "2027-03-02 10:00", Order("visit", technician="ana"))
    second = book_at(business, "2027-03-02 10:30", Order("visit", technician="bea"), BRUNO)
    staff = {"business_id": business.id, "actor": STAFF}

    swapped = swap(**staff, first=first.reference, second=second.reference)
    assert [(each.start, each.crew) for each in swapped] == [(second.start, ("bea",)), (first.start, ("ana",))]

    both_to_ana = [Change(each.reference, each.start, ("ana",)) for each in swapped]
    with pytest.raises(SlotTaken, match=f"Booking {second.reference}"):
        rearrange(**staff, changes=both_to_ana)
    assert [get_booking(business.id, each.reference) for each in swapped] == swapped


def test_a_day_off_is_repaired_with_proposals_that_fit_together(events):
    business = workshop(technicians=["ana", "bea"], hours=["09:00-12:00"])
    stranded = [
        book_at(business, f"2027-03-02 {hour}:00", Order("visit", technician="ana")) for hour in ("09", "10", "11")
    ]
    book_at(business, "2027-03-02 09:00", Order("visit", technician="bea"), BRUNO)
    staff = {"business_id": business.id, "actor": STAFF}
    add_time_off(
        **staff, technician="ana", start=at(business, "2027-03-02 00:00"), end=at(business, "2027-03-03 00:00")
    )

    proposals = propose_repairs(business.id)
    assert [(each.booking, each.start, each.placement.crew) for each in proposals] == [
        (stranded[0], at(business, "2027-03-03 09:00"), ("ana",)),
        (stranded[1], stranded[1].start, ("bea",)),
        (stranded[2], stranded[2].start, ("bea",)),
    ]
    changes = [Change(each.booking.reference, each.start, each.placement.crew, sequence=0) for each in proposals]
    with pytest.raises(TermsChanged):
        rearrange(**staff, changes=[replace(changes[0], sequence=7)])
    rearrange(**staff, changes=changes, notify=False)
    assert propose_repairs(business.id) == []
    assert [event.data["notify"] for event in events(business, "booking.moved")] == [False] * 3


def test_the_bookings_of_a_technician_who_left_need_attention():
    business = workshop(technicians=["ana", "bea"])
    booking = book_at(business, "2027-03-02 10:00", Order("visit", technician="bea"))
    workshop(technicians=["ana"])
    assert [(each.booking, each.placement.crew) for each in propose_repairs(business.id)] == [(booking, ("ana",))]
