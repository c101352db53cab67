from dataclasses import replace

from bookings.actors import Actor
from bookings.models import Assignment, Booking
from bookings.orders import NO_TERMS, Terms
from bookings.queries.bookings import find_record
from bookings.records import BookingRecord

from .desk import Desk, locked_calendar
from .receipts import Attempt


def cancel(
    *,
    business_id: int,
    actor: Actor,
    reference: str,
    terms: Terms = NO_TERMS,
    idempotency_key: str = "",
    notify: bool = True,
) -> BookingRecord:
    """Cancels a booking, or skips one visit of a series. Cancelling twice changes nothing."""
    with locked_calendar(business_id, actor) as desk:
        attempt = Attempt(desk, idempotency_key, "cancel", reference, terms)
        if replayed := attempt.booking():
            return replayed
        record = find_record(desk.catalogue, reference)
        attempt.refuse_reuse()
        if record.status != Booking.Status.CANCELLED:
            record.check_cancellable(actor, desk.now)
            terms.check_business(desk.catalogue)
            terms.check_booking(sequence=record.sequence, late=record.cancels_late(desk.catalogue, actor, desk.now))
            record = save_cancellation(desk, record, notify=notify)
        return attempt.keep_booking(record)


def save_cancellation(desk: Desk, before: BookingRecord, **event_data: object) -> BookingRecord:
    late = before.cancels_late(desk.catalogue, desk.actor, desk.now)
    after = replace(
        before, status=Booking.Status.CANCELLED.value, late=late, sequence=before.sequence + 1, updated_at=desk.now
    )
    Booking.objects.filter(pk=after.id).update(
        status=after.status, late=late, sequence=after.sequence, cancelled_at=desk.now, updated_at=desk.now
    )
    Assignment.objects.filter(booking_id=after.id).update(live=False)
    desk.emit(
        "booking.cancelled",
        after.id,
        reference=after.reference,
        sequence=after.sequence,
        customer_id=after.contact.customer_id,
        late=late,
        **event_data,
    )
    return after
