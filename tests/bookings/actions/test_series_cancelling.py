import pytest

from bookings.actions.reschedule import reschedule
from bookings.actions.series import book_series
from bookings.actions.series_changes import cancel_following
from bookings.orders import Move, Order
from bookings.queries.series import Schedule
from bookings.scheduling.recurrence import Recurrence
from tests import cast


@pytest.mark.parametrize("actor", [cast.STAFF, cast.CUSTOMER])
def test_cancelling_the_following_spares_a_visit_that_was_brought_forward_and_is_over(businesses, clock, actor):
    firm = cast.workshop()
    asking = {"business_id": firm.id, "actor": actor}
    schedule = Schedule(cast.at(firm, "2027-03-08 09:00"), Recurrence(count=3))
    series = book_series(**asking, order=Order("visit"), schedule=schedule, contact=cast.ALICE)
    first, second, third = (each.reference for each in series.bookings)
    reschedule(**asking, move=Move(third), start=cast.at(firm, "2027-03-02 09:00"))
    clock.move_to(cast.at(firm, "2027-03-03 09:00"))

    ended = cancel_following(**asking, series=series.reference, reference=first)

    statuses = {each.reference: each.status for each in ended.bookings}
    assert statuses == {first: "cancelled", second: "cancelled", third: "confirmed"}
