"""Gathers the corrections to an existing booking."""

from bookings.amendments import Amendment
from bookings.contacts import PostalAddress
from bookings.records import BookingRecord

from .state import Ask, Draft
from .turn import Turn


def missing_from_amendment(turn: Turn, booking: BookingRecord) -> Ask | None:
    draft = turn.draft
    if draft.wrong:
        return draft.wrong
    if not booking.address:
        draft.line = draft.postcode = draft.city = ""
    if draft.postcode and not draft.line:
        return Ask.ADDRESS
    return Ask.CORRECTION if amendment_of(draft, booking) == Amendment() else None


def amendment_of(draft: Draft, booking: BookingRecord) -> Amendment:
    """Only what differs. A note is added to the booking's own, and a new street keeps the town."""
    new, old = draft.corrected, booking.contact
    address = draft.address
    if draft.line and not address and booking.address:
        address = PostalAddress(draft.line, booking.address.postcode, booking.address.city)
    return Amendment(
        notes="\n".join(filter(None, (booking.notes, draft.notes))) if draft.notes not in booking.notes else None,
        answers={key: value for key, value in draft.answers.items() if booking.answers.get(key) != value} or None,
        address=address if address != booking.address else None,
        name=new.name if new.name not in ("", old.name) else None,
        phone=new.phone if new.phone not in ("", old.phone) else None,
        email=new.email if new.email not in ("", old.email) else None,
    )
