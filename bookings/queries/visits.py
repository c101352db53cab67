"""A technician's own visits, with what they need at the door."""

from dataclasses import dataclass
from datetime import date
from urllib.parse import urlencode

from django.db.models import Exists, OuterRef, Q, QuerySet

from bookings.contacts import PostalAddress, name_key
from bookings.errors import NotFound
from bookings.models import Address, Assignment, Booking
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import instant, local_days
from bookings.scheduling.travel import postcode_key

from .bookings import records
from .proofs import own_among


@dataclass(frozen=True)
class DoorstepVisit:
    """`access_notes` are those that the customer's record has today for this address, if the visit is theirs."""

    booking: BookingRecord
    access_notes: str

    @property
    def map_url(self) -> str:
        address = self.booking.address
        return f"https://www.openstreetmap.org/search?{urlencode({'query': str(address)})}" if address else ""


def visits_on(catalogue: Catalogue, day: date, technician_id: int | None) -> list[DoorstepVisit]:
    """One local day in order of time, without cancellations; everyone's if no technician is given. Needs a scope."""
    span = local_days(day, day, catalogue.zone)
    bookings = _of(technician_id).filter(start_at__gte=instant(span.start), start_at__lt=instant(span.end))
    return _with_notes(catalogue, bookings.exclude(status=Booking.Status.CANCELLED).order_by("start_at", "id"))


def find_visit(catalogue: Catalogue, reference: str, technician_id: int | None) -> DoorstepVisit:
    """A colleague's visit and a missing one look the same. Needs a scope."""
    if reference.isprintable():
        for visit in _with_notes(catalogue, _of(technician_id).filter(reference=reference)):
            return visit
    raise NotFound


def _of(technician_id: int | None) -> QuerySet[Booking]:
    if technician_id is None:
        return Booking.objects.all()
    in_crew = Assignment.objects.filter(booking=OuterRef("pk"), technician_id=technician_id)
    return Booking.objects.filter(Q(technician_id=technician_id) | Q(Exists(in_crew)))


def _with_notes(catalogue: Catalogue, bookings: QuerySet[Booking]) -> list[DoorstepVisit]:
    found = records(catalogue, bookings)
    addresses = Address.objects.filter(customer_id__in=[record.contact.customer_id for record in found])
    notes = {_door(row.customer_id, row.postal): row.access_notes for row in addresses.exclude(access_notes="")}
    by_booking = {each.id: notes.get(_door(each.contact.customer_id, each.address)) for each in found if each.address}
    own = own_among([pk for pk, text in by_booking.items() if text])
    return [DoorstepVisit(each, (each.id in own and by_booking[each.id]) or "") for each in found]


def _door(customer_id: int | None, address: PostalAddress) -> tuple[int | None, str, str]:
    return customer_id, name_key(address.line), postcode_key(address.postcode)
