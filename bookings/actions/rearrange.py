"""Several moves in one transaction: a repaired day, or two visits that swap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.utils.translation import gettext as _

from bookings.actors import Actor
from bookings.errors import Invalid, NotBookable, SlotTaken
from bookings.models import Assignment
from bookings.orders import Terms, check_technician, clean_instant
from bookings.queries.bookings import find_record
from bookings.queries.repairs import KEPT_WITH_THE_TIME, MOST_PROPOSALS
from bookings.records import BookingRecord
from bookings.scheduling.calendar import Placement
from bookings.scheduling.refusals import Rule

from .desk import Desk, locked_calendar
from .reschedule import place_again, save_move


@dataclass(frozen=True)
class Change:
    """`crew` (the lead first) and `room` are keys; `sequence` is the booking's when the change was proposed."""

    reference: str
    start: datetime
    crew: tuple[str, ...] = ()
    room: str = ""
    sequence: int | None = None


def rearrange(*, business_id: int, actor: Actor, changes: Sequence[Change], notify: bool = True) -> list[BookingRecord]:
    """Applies every change or none. One visit may take the time that another is leaving."""
    actor.require_staff()
    with locked_calendar(business_id, actor) as desk:
        return _apply(desk, changes, notify)


def swap(*, business_id: int, actor: Actor, first: str, second: str, notify: bool = True) -> list[BookingRecord]:
    """Each of two bookings takes the other's start and technician."""
    actor.require_staff()
    with locked_calendar(business_id, actor) as desk:
        a, b = find_record(desk.catalogue, first), find_record(desk.catalogue, second)
        return _apply(desk, [Change(first, b.start, b.crew, b.room), Change(second, a.start, a.crew, a.room)], notify)


def _apply(desk: Desk, changes: Sequence[Change], notify: bool) -> list[BookingRecord]:
    if len({change.reference for change in changes}) < len(changes) or len(changes) > MOST_PROPOSALS:
        raise Invalid({"changes": _("Name each booking once, and %(most)d at most.") % {"most": MOST_PROPOSALS}})
    before = [find_record(desk.catalogue, change.reference) for change in changes]
    for record, change in zip(before, changes, strict=True):
        for key in change.crew:
            check_technician(desk.catalogue, key)
        record.check_movable(desk.catalogue, desk.actor, desk.now)
        Terms(sequence=change.sequence).check_booking(sequence=record.sequence)

    Assignment.objects.filter(booking_id__in=[record.id for record in before]).delete()
    times_in_use = {record.start for record in before}
    moved = []
    for record, change in zip(before, changes, strict=True):
        wanted = replace(record, start=clean_instant(change.start))
        waived = KEPT_WITH_THE_TIME if wanted.start in times_in_use else {Rule.HORIZON}
        keep = Placement((*change.crew, *record.crew), change.room or record.room)
        try:
            placement = place_again(desk, wanted, next(iter(change.crew), ""), waived, keep=keep)
        except (NotBookable, SlotTaken) as refusal:
            message = _("Booking %(reference)s: %(problem)s") % {
                "reference": record.reference,
                "problem": refusal.message,
            }
            raise type(refusal)(message, reason=refusal.reason) from None
        moved.append(save_move(desk, record, wanted, placement, notify=notify))
    return moved
