"""Brings in bookings that were agreed elsewhere. Hours, notice and area are waived, and no message is sent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal

from django.db import transaction

from bookings.actors import Actor
from bookings.contacts import Contact, clean_contact, name_key
from bookings.errors import Problem
from bookings.models import Address, Assignment, Booking, Customer
from bookings.orders import TO_ESTIMATE, CheckedOrder, Order, Override, check_order, clean_instant
from bookings.queries.calendar import Viewpoint, load_calendar
from bookings.scheduling.calendar import Calendar, Placement
from bookings.scheduling.hours import epoch
from bookings.scheduling.refusals import WAIVABLE
from bookings.scheduling.slots import Search

from .assigning import assignments_for, find_placement
from .book import agreement_columns
from .desk import Desk, locked_calendar

_BLOCKING = (Booking.Status.CONFIRMED, Booking.Status.COMPLETED)


@dataclass(frozen=True, kw_only=True)
class ImportedBooking:
    """Without `minutes` or `price`, the catalogue's apply. `crew` names those who go with the order's technician."""

    order: Order
    start: datetime
    contact: Contact
    crew: tuple[str, ...] = ()
    reference: str = ""
    status: Booking.Status = Booking.Status.CONFIRMED
    minutes: int | None = None
    price: Decimal | None = None


Outcome = bool | Problem
"""True for a row that was added, False for one that was already known, or why it was refused."""


def import_bookings(
    *, business_id: int, actor: Actor, rows: Sequence[ImportedBooking], dry_run: bool = False
) -> list[Outcome]:
    """One outcome a row. The calendar is locked meanwhile, so pass a few hundred rows that are close in time."""
    actor.require_staff()
    with locked_calendar(business_id, actor) as desk:
        outcomes: dict[int, Outcome] = {}
        checked: dict[int, tuple[ImportedBooking, CheckedOrder]] = {}
        for index, row in enumerate(rows):
            try:
                checked[index] = _check(desk, row)
            except Problem as problem:
                outcomes[index] = problem
        if checked:
            batch = _Batch(desk, list(checked.values()))
            outcomes |= {index: batch.add(row, order) for index, (row, order) in checked.items()}
            batch.save()
        transaction.set_rollback(dry_run)
        return [outcomes[index] for index in range(len(rows))]


def _check(desk: Desk, row: ImportedBooking) -> tuple[ImportedBooking, CheckedOrder]:
    catalogue = desk.catalogue
    contact = clean_contact(row.contact, country=catalogue.country, language=catalogue.language)
    as_agreed = Override(reason="import", rules=WAIVABLE, price=row.price, minutes=row.minutes)
    order = check_order(catalogue, row.order, desk.actor, TO_ESTIMATE, override=as_agreed)
    return replace(row, contact=contact, start=clean_instant(row.start)), order


class CustomerIndex:
    """`match_customer` for many contacts, in one query. New customers are matched too, before they are saved."""

    def __init__(self, contacts: Iterable[Contact]) -> None:
        self.new: list[Customer] = []
        self._by_contact: dict[tuple[str, str], Customer] = {}
        for customer in Customer.objects.filter(name_key__in={name_key(each.name) for each in contacts}).order_by("id"):
            self._remember(customer)

    def find(self, contact: Contact) -> Customer | None:
        name = name_key(contact.name)
        return self._by_contact.get((name, contact.phone)) or self._by_contact.get((name, contact.email))

    def add(self, contact: Contact) -> Customer:
        customer = Customer(name=contact.name, phone=contact.phone, email=contact.email, language=contact.language)
        self.new.append(customer)
        self._remember(customer)
        return customer

    def _remember(self, customer: Customer) -> None:
        for way in filter(None, (customer.phone, customer.email)):
            self._by_contact.setdefault((name_key(customer.name), way), customer)


class _Batch:
    def __init__(self, desk: Desk, rows: list[tuple[ImportedBooking, CheckedOrder]]) -> None:
        self.desk = desk
        self.customers = CustomerIndex(row.contact for row, _ in rows)
        self.calendar = self._load_calendar(rows)
        named = Booking.objects.filter(reference__in={row.reference for row, _ in rows})
        self.references = set(named.values_list("reference", flat=True))
        alike = Booking.objects.filter(start_at__in={row.start for row, _ in rows})
        self.visits = {identity for booking in alike for identity in _identities(booking)}
        self.bookings: list[Booking] = []
        self.assignments: list[Assignment] = []
        self.addresses: list[Address] = []

    def _load_calendar(self, rows: list[tuple[ImportedBooking, CheckedOrder]]) -> Calendar:
        days = [self.desk.catalogue.local_date(row.start) for row, _ in rows]
        longest = max((order.visit for _, order in rows), key=lambda visit: visit.blocked_seconds)
        return load_calendar(self.desk.catalogue, longest, min(days), max(days), Viewpoint(self.desk.now))

    def add(self, row: ImportedBooking, order: CheckedOrder) -> Outcome:
        customer = self.customers.find(row.contact)
        booking = Booking(
            **agreement_columns(self.desk, order, row.contact, customer or Customer()),
            status=row.status,
            start_at=row.start,
            end_at=row.start + timedelta(minutes=order.quote.minutes),
        )
        if row.reference in self.references if row.reference else not self.visits.isdisjoint(_identities(booking)):
            return False
        try:
            placement = self._place(row, order)
        except Problem as problem:
            return problem

        booking.customer = customer or self.customers.add(row.contact)
        if customer is None and (address := order.address):
            self.addresses.append(Address(customer=booking.customer, **vars(address)))
        booking.reference = row.reference or booking.reference
        booking.technician_id = self.desk.catalogue.technician_by_key[placement.crew[0]].id
        self.references.add(booking.reference)
        self.visits.update(_identities(booking))
        self.bookings.append(booking)
        live = row.status in _BLOCKING
        self.assignments += assignments_for(
            self.desk.catalogue, order.visit, row.start, placement, booking=booking, live=live
        )
        return True

    def _place(self, row: ImportedBooking, order: CheckedOrder) -> Placement:
        blocks = row.status in _BLOCKING
        calendar = self.calendar if blocks else Calendar()
        search = Search(self.desk.catalogue, calendar, order.visit, self.desk.now, order.technician, WAIVABLE)
        placement = find_placement(self.desk, search, row.start, keep=Placement(row.crew))
        if blocks:
            self.calendar = calendar.with_visit(epoch(row.start), order.visit, placement)
        return placement

    def save(self) -> None:
        Customer.objects.bulk_create(self.customers.new)
        Address.objects.bulk_create(self.addresses)
        Booking.objects.bulk_create(self.bookings)
        Assignment.objects.bulk_create(self.assignments)
        if self.bookings:
            ids = [booking.pk for booking in self.bookings]
            self.desk.emit("bookings.imported", None, booking_ids=ids, new_customers=len(self.customers.new))


def _identities(booking: Booking) -> set[tuple[object, ...]]:
    """What makes a row without a reference the same visit as another, even if that one has been cancelled since."""
    ways = filter(None, (booking.contact_phone, booking.contact_email))
    return {(booking.start_at, booking.service_id, name_key(booking.contact_name), way) for way in ways}
