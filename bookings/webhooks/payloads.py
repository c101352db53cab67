"""The events that a webhook can ask for, and their bodies."""

import json

from django.utils.translation import gettext_lazy as _

from bookings.models import Booking, Event
from bookings.queries.bookings import records
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue

KINDS = {
    "booking.created": _("A booking is made"),
    "booking.moved": _("A booking is moved or reassigned"),
    "booking.amended": _("A booking's details are corrected"),
    "booking.cancelled": _("A booking is cancelled"),
    "booking.restored": _("A cancellation is undone"),
    "booking.completed": _("A visit is completed"),
    "booking.no_show": _("A customer does not show up"),
    "conversation.handed_off": _("The agent hands a conversation over"),
    "conversation.passed_on": _("The agent passes a message on to the office"),
}
TEST = "webhook.tested"


def body_of(catalogue: Catalogue, event: Event) -> bytes:
    """A booking is given as it is now, so a late retry never carries an old state. Needs a scope."""
    data: object = {}
    if event.kind.startswith("booking."):
        found = records(catalogue, Booking.objects.filter(pk=event.subject_id or 0))
        data = _booking(catalogue, found[0]) if found else {"reference": event.data.get("reference")}
    elif event.kind == "conversation.passed_on":
        about = {"booking": event.data["booking"] or None, "urgent": event.data["urgent"]}
        data = {"id": event.data["reference"], "channel": event.channel, **about}
    elif event.kind.startswith("conversation."):
        data = {"id": event.data.get("reference"), "reason": event.data.get("reason"), "channel": event.channel}
    moment = event.at.astimezone(catalogue.zone).isoformat()
    return json.dumps({"type": event.kind, "timestamp": moment, "business": catalogue.slug, "data": data}).encode()


def _booking(catalogue: Catalogue, record: BookingRecord) -> dict[str, object]:
    address, contact = record.address, record.contact
    return {
        "reference": record.reference,
        "status": record.status,
        "service": record.service,
        "technician": record.technician,
        "crew": record.crew,
        "start": record.start.astimezone(catalogue.zone).isoformat(),
        "end": record.end.astimezone(catalogue.zone).isoformat(),
        "price": f"{record.price:f}",
        "currency": record.quote.currency,
        "answers": dict(record.answers),
        "address": address and {"line": address.line, "postcode": address.postcode, "city": address.city},
        "customer": {"name": contact.name, "phone": contact.phone, "email": contact.email},
        "notes": record.notes,
        "late": record.late,
        "series": record.series or None,
        "sequence": record.sequence,
    }
