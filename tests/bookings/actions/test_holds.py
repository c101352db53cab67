from datetime import date, timedelta

import pytest

from bookings.actions.holds import hold, release_hold
from bookings.errors import NotBookable, SlotTaken
from bookings.models import Hold
from bookings.queries.availability import free_slots
from bookings.tenancy import scope
from tests.cast import CUSTOMER, OSTEO, STAFF, at, book_at, visitor

ME, YOU = visitor("me"), visitor("you")


def keep(business, time, actor=ME):
    return hold(business_id=business.id, actor=actor, order=OSTEO, start=at(business, f"2027-03-04 {time}"))


def is_listed(business, time, actor=YOU):
    slots = free_slots(business.id, OSTEO, date(2027, 3, 4), date(2027, 3, 4), actor=actor)
    return at(business, f"2027-03-04 {time}") in [slot.start for slot in slots]


def test_a_hold_blocks_everyone_but_its_visitor(clinic):
    keep(clinic, "10:00")
    assert (is_listed(clinic, "10:00", ME), is_listed(clinic, "10:00"), is_listed(clinic, "10:00", CUSTOMER)) == (
        True,
        False,
        False,
    )
    with pytest.raises(SlotTaken):
        keep(clinic, "10:30", YOU)
    with pytest.raises(SlotTaken, match="on hold"):
        book_at(clinic, "2027-03-04 10:00", actor=STAFF)

    assert book_at(clinic, "2027-03-04 10:00", actor=ME)
    with scope(clinic.id):
        assert not Hold.objects.exists()


def test_a_visitor_has_one_hold_and_keeps_it_when_the_next_is_refused(clinic):
    keep(clinic, "10:00")
    keep(clinic, "15:00")
    with pytest.raises(NotBookable):
        keep(clinic, "23:00")
    assert (is_listed(clinic, "10:00"), is_listed(clinic, "15:00")) == (True, False)
    release_hold(business_id=clinic.id, actor=ME)
    assert is_listed(clinic, "15:00")


def test_after_ten_minutes_a_hold_blocks_nothing_though_no_job_has_run(clinic, clock, run_jobs):
    keep(clinic, "10:00")
    clock.shift(timedelta(minutes=9, seconds=50))
    assert not is_listed(clinic, "10:00")
    clock.shift(timedelta(seconds=10))
    assert is_listed(clinic, "10:00")
    assert book_at(clinic, "2027-03-04 10:00", actor=YOU)
    with pytest.raises(SlotTaken):
        book_at(clinic, "2027-03-04 10:00", actor=ME)

    run_jobs()
    with scope(clinic.id):
        assert not Hold.objects.exists()
