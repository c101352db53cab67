from collections import defaultdict
from decimal import Decimal
from typing import Any

from django.db.models import F, QuerySet
from django.utils.crypto import constant_time_compare

from bookings.actors import Actor
from bookings.contacts import Contact
from bookings.errors import NotFound
from bookings.models import Assignment, Booking
from bookings.models.agreements import Agreement
from bookings.records import BookingRecord
from bookings.scheduling.calendar import Placement
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.quotes import Line, LineKind, Quote
from bookings.tenancy import scope

from .catalogue import catalogue_of
from .proofs import proven_bookings


def get_booking(business_id: int, reference: str) -> BookingRecord:
    with scope(business_id):
        return find_record(catalogue_of(business_id), reference)


def get_booking_by_token(business_id: int, reference: str, token: str) -> BookingRecord:
    """A wrong token and a wrong reference look the same."""
    record = get_booking(business_id, reference)
    if not constant_time_compare(record.token, token):
        raise NotFound
    return record


def find_record(catalogue: Catalogue, reference: str) -> BookingRecord:
    """Needs a scope."""
    for record in records(catalogue, Booking.objects.filter(reference=reference)) if reference.isprintable() else ():
        return record
    raise NotFound


def favoured_technician(catalogue: Catalogue, actor: Actor, customer_id: int | None = None) -> str:
    """Who has served this person most often lately, as far as the actor may know. Needs a scope."""
    if actor.is_staff and customer_id:
        visits = Booking.objects.filter(customer_id=customer_id)
    elif actor.proof:
        visits = proven_bookings(actor.proof)
    else:
        return ""
    visits = visits.exclude(status=Booking.Status.CANCELLED)
    lately = list(visits.order_by("-start_at").values_list("technician_id", flat=True)[:10])
    return catalogue.technician_by_id[max(lately, key=lately.count)].key if lately else ""


def records(catalogue: Catalogue, bookings: QuerySet[Booking]) -> list[BookingRecord]:
    """Two queries for any number of bookings. Needs a scope."""
    rows = list(bookings.annotate(series_reference=F("series__reference")))
    placements = placements_by(catalogue, "booking_id", [row.pk for row in rows])
    return [record_of(catalogue, row, placements[row.pk], series=row.series_reference or "") for row in rows]


def placements_by(catalogue: Catalogue, column: str, ids: list[int]) -> defaultdict[int, Placement]:
    """The crew and room of each booking or hold. The lead's assignment is always written first."""
    placements: defaultdict[int, Placement] = defaultdict(lambda: Placement(()))
    assignments = Assignment.objects.filter(**{f"{column}__in": ids}).order_by("id")
    for owner, technician_id, room_id in assignments.values_list(column, "technician_id", "room_id"):
        crew, room = placements[owner].crew, placements[owner].room
        if technician_id:
            crew += (catalogue.technician_by_id[technician_id].key,)
        else:
            room = catalogue.room_by_id[room_id].key
        placements[owner] = Placement(crew, room)
    return placements


def record_of(catalogue: Catalogue, row: Booking, placement: Placement, *, series: str = "") -> BookingRecord:
    return BookingRecord(
        id=row.pk,
        reference=row.reference,
        token=row.token,
        status=str(row.status),
        service=catalogue.service_by_id[row.service_id].key,
        service_name=row.service_name,
        crew=placement.crew or (catalogue.technician_by_id[row.technician_id].key,),
        room=placement.room,
        start=row.start_at,
        buffer_minutes=row.buffer_minutes,
        arrival_window_minutes=row.arrival_window_minutes,
        quote=agreed_quote(row),
        answers=row.answers,
        address=row.address,
        place=row.place,
        contact=Contact(row.contact_name, row.contact_phone, row.contact_email, row.language, row.customer_id),
        notes=row.notes,
        sequence=row.sequence,
        late=row.late,
        series=series,
        occurrence=row.occurrence,
        on_the_way_at=row.on_the_way_at,
        started_at=row.started_at,
        finished_at=row.finished_at,
        updated_at=row.updated_at,
    )


def agreed_quote(row: Agreement) -> Quote:
    lines = tuple(
        Line(LineKind(line["kind"]), Decimal(line["amount"]), line["name"], line["figure"] and Decimal(line["figure"]))
        for line in row.lines
    )
    return Quote(row.price, row.currency, row.minutes, lines)


def quote_columns(quote: Quote) -> dict[str, Any]:
    """The inverse of `agreed_quote`."""
    lines = [
        {
            "kind": line.kind,
            "amount": str(line.amount),
            "name": line.name,
            "figure": None if line.figure is None else str(line.figure),
        }
        for line in quote.lines
    ]
    return {"price": quote.price, "currency": quote.currency, "minutes": quote.minutes, "lines": lines}
