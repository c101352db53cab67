"""Which free starts fit whom on the waitlist. Those who ask for the same visit share one search, under no lock."""

import json
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from bookings.actors import WORKER
from bookings.errors import Problem
from bookings.models import WaitlistEntry
from bookings.orders import TO_BOOK, CheckedOrder, Order, check_order
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.refusals import Refused
from bookings.scheduling.slots import Search, free_starts
from bookings.tenancy import scope

from .calendar import Viewpoint, load_calendar
from .waitlist import find_entry

SHORTEST_OFFER = timedelta(minutes=15)

_Starts = dict[date, list[tuple[time, int]]]


def checked_order(catalogue: Catalogue, entry: WaitlistEntry) -> CheckedOrder:
    """As the worker, since who may book this service was checked on joining."""
    technician = catalogue.technician_by_id[entry.technician_id].key if entry.technician_id else ""
    order = Order(catalogue.service_by_id[entry.service_id].key, entry.answers, entry.address, technician, entry.notes)
    return check_order(catalogue, order, WORKER, TO_BOOK, geocoded=entry.place)


class Openings:
    """The free starts of some days, as the calendar stood when each kind of visit was first asked about."""

    def __init__(self, catalogue: Catalogue, first: date, last: date, *, visitor: str = "") -> None:
        self.catalogue, self.visitor = catalogue, visitor
        today = catalogue.local_date(timezone.now())
        self.first, self.last = max(first, today), min(last, today + timedelta(days=catalogue.policy.horizon_days))
        self._found: dict[tuple[object, ...], _Starts] = {}

    def fitting(self, entry: WaitlistEntry) -> set[int]:
        """In epoch seconds."""
        if (kind := _kind_of_visit(entry)) not in self._found:
            self._found[kind] = self._search(entry)
        return {
            start
            for day, starts in self._found[kind].items()
            if entry.first_day <= day <= entry.last_day and day.weekday() in entry.weekdays
            for clock, start in starts
            if entry.earliest <= clock <= entry.latest
        }

    def look_again(self, entry: WaitlistEntry) -> None:
        self._found.pop(_kind_of_visit(entry), None)

    def _search(self, entry: WaitlistEntry) -> _Starts:
        catalogue, now = self.catalogue, timezone.now()
        by_day: _Starts = defaultdict(list)
        if self.last < self.first:
            return by_day
        # A request that the catalogue no longer allows fits nothing. It stays in line, where the office can see it.
        with suppress(Problem, Refused):
            checked = checked_order(catalogue, entry)
            with scope(catalogue.id):
                calendar = load_calendar(catalogue, checked.visit, self.first, self.last, Viewpoint(now, self.visitor))
            search = Search(catalogue, calendar, checked.visit, now + SHORTEST_OFFER, checked.technician)
            for start in free_starts(search, self.first, self.last):
                local = datetime.fromtimestamp(start, catalogue.zone)
                by_day[local.date()].append((local.time(), start))
        return by_day


def could_book_now(catalogue: Catalogue, reference: str) -> bool:
    """Whether a time that fits has been free since they joined, and so will not be offered."""
    with scope(catalogue.id):
        entry = find_entry(reference)
    if not entry.already_free:
        return False
    return not Openings(catalogue, entry.first_day, entry.last_day).fitting(entry).isdisjoint(entry.already_free)


def _kind_of_visit(entry: WaitlistEntry) -> tuple[object, ...]:
    return entry.service_id, entry.technician_id, json.dumps(entry.answers, sort_keys=True), entry.postcode, entry.place
