from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from bookings.actors import Actor
from bookings.models import Assignment, Booking
from bookings.orders import NO_OVERRIDE, NO_TERMS, Move, Override, Terms, check_technician, clean_instant
from bookings.queries.availability import survey
from bookings.queries.bookings import find_record, quote_columns
from bookings.queries.repairs import KEPT_WITH_THE_TIME
from bookings.records import BookingRecord
from bookings.scheduling.calendar import Placement
from bookings.scheduling.refusals import Rule

from .assigning import assignments_for, find_placement, take_own_hold
from .desk import Desk, locked_calendar
from .receipts import Attempt


def reschedule(
    *,
    business_id: int,
    actor: Actor,
    move: Move,
    start: datetime,
    terms: Terms = NO_TERMS,
    override: Override = NO_OVERRIDE,
    idempotency_key: str = "",
    notify: bool = True,
) -> BookingRecord:
    """Moves a booking. It keeps its reference and price, and its crew and room where they are free."""
    start = clean_instant(start)
    survey(business_id, move, start.date(), start.date())
    with locked_calendar(business_id, actor) as desk:
        attempt = Attempt(desk, idempotency_key, "reschedule", move, start, terms, override)
        if replayed := attempt.booking():
            return replayed
        before = find_record(desk.catalogue, move.reference)
        override.check(actor)
        check_technician(desk.catalogue, move.technician)
        attempt.refuse_reuse()

        wanted = replace(before, start=start, quote=override.applied_to(before.quote))
        # A retry of a move that went through succeeds, even if the new time is now within the cut-off.
        if (
            wanted == before
            and move.technician in ("", before.technician)
            and before.status == Booking.Status.CONFIRMED
        ):
            return attempt.keep_booking(before)
        before.check_movable(desk.catalogue, actor, desk.now)
        terms.check_business(desk.catalogue)
        terms.check_booking(sequence=before.sequence)

        take_own_hold(desk)
        waived = override.rules | rules_kept_from(before, start)
        placement = place_again(desk, wanted, move.technician, waived)
        return attempt.keep_booking(save_move(desk, before, wanted, placement, notify=notify, **override.for_audit()))


def rules_kept_from(before: BookingRecord, start: datetime) -> frozenset[Rule]:
    return KEPT_WITH_THE_TIME if start == before.start else frozenset()


def place_again(
    desk: Desk, wanted: BookingRecord, technician: str, waived: Collection[Rule], *, keep: Placement | None = None
) -> Placement:
    day = desk.catalogue.local_date(wanted.start)
    search = desk.search(
        wanted.visit(desk.catalogue), [day], technician=technician, waived=waived, ignoring=[wanted.id]
    )
    return find_placement(desk, search, wanted.start, keep=keep or wanted.placement, moving=wanted.id)


def save_move(
    desk: Desk, before: BookingRecord, wanted: BookingRecord, placement: Placement, **event_data: object
) -> BookingRecord:
    """Writes a move whose placement has been checked under this lock."""
    catalogue = desk.catalogue
    after = replace(wanted, crew=placement.crew, room=placement.room, sequence=before.sequence + 1, updated_at=desk.now)
    if after.start != before.start or after.crew != before.crew:
        after = replace(after, on_the_way_at=None, started_at=None)
    Booking.objects.filter(pk=after.id).update(
        start_at=after.start,
        end_at=after.end,
        technician_id=catalogue.technician_by_key[after.technician].id,
        occurrence=after.occurrence,
        on_the_way_at=after.on_the_way_at,
        started_at=after.started_at,
        sequence=after.sequence,
        updated_at=desk.now,
        **quote_columns(after.quote),
    )
    Assignment.objects.filter(booking_id=after.id).delete()
    Assignment.objects.bulk_create(
        assignments_for(catalogue, after.visit(catalogue), after.start, placement, booking_id=after.id)
    )
    changes = {
        name: [getattr(before, name), getattr(after, name)]
        for name in ("start", "end", "crew", "room", "price")
        if getattr(before, name) != getattr(after, name)
    }
    desk.emit(
        "booking.moved",
        after.id,
        reference=after.reference,
        sequence=after.sequence,
        customer_id=after.contact.customer_id,
        changes=changes,
        **event_data,
    )
    return after
