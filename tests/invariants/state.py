"""What a business has stored, as plain rows. Every column is read, so a new one is guarded from its first day."""

from collections import defaultdict
from dataclasses import fields
from typing import NamedTuple

from django.db.models import Max

from bookings.models import Address, Assignment, Booking, Customer, Event, Faq, Series, SeriesGap, TimeOff
from bookings.models.customers import FurtherContact
from bookings.queries.catalogue import catalogue_of
from bookings.tenancy import scope

_TABLES = {"visit": Booking, "series": Series, "customer": Customer, "address": Address, "faq": Faq, "absence": TimeOff}
_SETTINGS = ("name", "time_zone", "country", "currency", "language", "public_holidays", "policy", "travel", "discounts")


class Key(NamedTuple):
    kind: str
    id: int | str


class State(NamedTuple):
    rows: dict[Key, dict]
    last_event: int

    def all(self, kind, **columns):
        """In the order in which they were made."""
        found = (row for key, row in self.rows.items() if key.kind == kind)
        return [row for row in found if all(row[name] == value for name, value in columns.items())]

    def to_come(self, now, **columns):
        return [each for each in self.all("visit", status="confirmed", **columns) if each["start_at"] > now]

    def series_of(self, visit):
        return self.rows[Key("series", visit["series_id"])]


def read_state(business_id):
    with scope(business_id):
        catalogue = catalogue_of(business_id)
        rows = {
            Key(kind, row["id"]): row
            for kind, model in _TABLES.items()
            for row in model.objects.order_by("id").values()
        }
        blocks = _grouped(
            Assignment.objects.filter(live=True), "booking_id", "technician_id", "start_at", "end_at", "lon"
        )
        gaps = _grouped(SeriesGap.objects.all(), "series_id", "day", "settled", "rule")
        further = _grouped(FurtherContact.objects.all(), "customer_id", "value", "unconfirmed")
        # Loading the same file again is recorded, as a change of no field.
        events = Event.objects.exclude(kind="business.changed", data__fields=[])
        last_event = events.aggregate(last=Max("id"))["last"]

    for key, row in rows.items():
        if key.kind in ("visit", "series"):
            row["technician"] = catalogue.technician_by_id[row.pop("technician_id")].key
            row["service"] = catalogue.service_by_id[row.pop("service_id")].key
        if key.kind == "visit":
            row["blocks"] = [(catalogue.technician_by_id[who].key, *rest) for who, *rest in blocks[key.id]]
        elif key.kind == "series":
            row["gaps"] = {day: settled for day, settled, _rule in gaps[key.id]}
            row["unused"] = {day for day, _settled, rule in gaps[key.id] if rule == SeriesGap.UNUSED}
        elif key.kind == "customer":
            row["further"] = dict(further[key.id])
    rows[Key("business", "")] = {name: getattr(catalogue, name) for name in _SETTINGS}
    for kind, parts in (("technician", catalogue.all_technicians), ("service", catalogue.all_services)):
        rows |= {Key(kind, part.key): _columns(part) for part in parts}
    return State(rows, last_event)


def _columns(part):
    return {each.name: getattr(part, each.name) for each in fields(part)}


def _grouped(rows, owner, *columns):
    groups = defaultdict(list)
    for owner_id, *values in rows.order_by("id").values_list(owner, *columns):
        groups[owner_id].append(values)
    return groups
