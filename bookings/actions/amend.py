"""Corrects a booking's notes, answers, address, contact or extras. It keeps its start, its crew and its room."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db.models import F

from bookings.actors import Actor
from bookings.amendments import Amendment, Details
from bookings.models import Assignment, Booking
from bookings.orders import NO_OVERRIDE, NO_TERMS, Override, Terms
from bookings.queries.amendments import checked_amendment, survey_amendment
from bookings.queries.bookings import find_record, quote_columns
from bookings.records import BookingRecord

from .desk import Desk, locked_calendar
from .receipts import Attempt


def amend(
    *,
    business_id: int,
    actor: Actor,
    reference: str,
    amendment: Amendment,
    terms: Terms = NO_TERMS,
    override: Override = NO_OVERRIDE,
    idempotency_key: str = "",
    notify: bool = True,
) -> BookingRecord:
    """`terms` hold the price and length that result. Amending to what the booking already says changes nothing."""
    survey_amendment(business_id, reference, amendment)
    with locked_calendar(business_id, actor) as desk:
        # A fingerprint leaves out empty fields, and here "" asks to empty one.
        attempt = Attempt(desk, idempotency_key, "amend", reference, amendment, _emptied(amendment), terms, override)
        if replayed := attempt.booking():
            return replayed
        before = find_record(desk.catalogue, reference)
        after = checked_amendment(desk.catalogue, before, amendment, actor, desk.now, override)
        attempt.refuse_reuse()
        if after != before:
            terms.check_booking(sequence=before.sequence)
        terms.check_quote(desk.catalogue, after.quote)
        return attempt.keep_booking(save_amendment(desk, before, after, notify=notify, **override.for_audit()))


def _emptied(amendment: Amendment) -> list[str]:
    return [name for name, value in vars(amendment).items() if value == ""]


def save_amendment(desk: Desk, before: BookingRecord, after: BookingRecord, **event_data: object) -> BookingRecord:
    """Writes an amendment that has been checked under this lock."""
    if after == before:
        return before
    after = replace(after, sequence=before.sequence + 1, updated_at=desk.now)
    Booking.objects.filter(pk=after.id).update(
        **detail_columns(after.details), end_at=after.end, sequence=after.sequence, updated_at=desk.now
    )
    if (after.end, after.place) != (before.end, before.place):
        Assignment.objects.filter(booking_id=after.id).update(
            end_at=F("start_at") + timedelta(minutes=after.quote.minutes + after.buffer_minutes),
            lat=after.place and after.place.lat,
            lon=after.place and after.place.lon,
        )
    desk.emit(
        "booking.amended",
        after.id,
        reference=after.reference,
        sequence=after.sequence,
        customer_id=after.contact.customer_id,
        fields=before.details.differences(after.details),
        changes={
            name: [getattr(before, name), getattr(after, name)]
            for name in ("end", "price")
            if getattr(before, name) != getattr(after, name)
        },
        **event_data,
    )
    return after


def detail_columns(details: Details) -> dict[str, Any]:
    address, place, contact = details.address, details.place, details.contact
    return {
        "notes": details.notes,
        "answers": details.answers,
        "contact_name": contact.name,
        "contact_phone": contact.phone,
        "contact_email": contact.email,
        "language": contact.language,
        **({"address_line": address.line, "postcode": address.postcode, "city": address.city} if address else {}),
        "lat": place and place.lat,
        "lon": place and place.lon,
        **quote_columns(details.quote),
    }
