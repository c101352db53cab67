"""The figures of a period. docs/reports.md defines each."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from django.db.models import Sum
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from bookings import wording
from bookings.actors import Channel
from bookings.models import Booking
from bookings.models.payments import Payment
from bookings.queries.bookings import records
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import days_between

from .content import Column, Days, Figure, Section, Table, Unit, percent
from .workload import took_place, workloads

# Applications above this one add their own, from `AppConfig.ready()`.
FURTHER_SECTIONS: list[Callable[[Catalogue, Days], Section]] = []


@dataclass
class _Tally:
    visits: int = 0
    revenue: Decimal = Decimal(0)
    cancelled: int = 0
    no_shows: int = 0

    def add(self, booking: BookingRecord, currency: str, now: datetime) -> None:
        if booking.status == Booking.Status.CANCELLED:
            self.cancelled += 1
        elif booking.status == Booking.Status.NO_SHOW:
            self.no_shows += 1
        else:
            self.visits += 1
            if took_place(booking, now) and booking.quote.currency == currency:
                self.revenue += booking.price


def summary(catalogue: Catalogue, days: Days) -> list[Section]:
    """Needs a scope."""
    further = (section(catalogue, days) for section in FURTHER_SECTIONS)
    return [_bookings(catalogue, days), _team(catalogue, days), *further]


def _bookings(catalogue: Catalogue, days: Days) -> Section:
    bookings, now = records(catalogue, Booking.objects.filter(**days.lookup("start_at", catalogue))), timezone.now()
    total, by_day = _Tally(), {day: _Tally() for day in days_between(days.first, days.last)}
    by_service: dict[str, _Tally] = defaultdict(_Tally)
    for booking in bookings:
        for tally in (total, by_day[catalogue.local_date(booking.start)], by_service[booking.service]):
            tally.add(booking, catalogue.currency, now)
    taken = Booking.objects.filter(**days.lookup("created_at", catalogue)).exclude(channel=Channel.IMPORT)
    paid = Payment.objects.filter(received_on__range=(days.first, days.last), voided_at=None)
    received = paid.filter(currency=catalogue.currency).aggregate(total=Sum("amount", default=0))["total"]
    figures = (
        Figure(_("Bookings taken"), Unit.COUNT, taken.count()),
        Figure(_("Visits"), Unit.COUNT, total.visits),
        Figure(_("Revenue"), Unit.MONEY, total.revenue),
        Figure(_("Money received"), Unit.MONEY, received),
        Figure(_("Cancellations"), Unit.COUNT, total.cancelled),
        Figure(_("Late cancellations"), Unit.COUNT, sum(booking.late for booking in bookings)),
        Figure(_("No-shows"), Unit.COUNT, total.no_shows),
        Figure(_("Cancelled or missed"), Unit.PERCENT, percent(total.cancelled + total.no_shows, len(bookings))),
    )
    services = [(wording.text(catalogue.service_by_key[key].name), tally) for key, tally in by_service.items()]
    services.sort(key=lambda pair: (-pair[1].revenue, pair[0]))
    tables = (
        _tallies(_("By day"), Column(pgettext("report", "Day"), Unit.DAY), list(by_day.items())),
        _tallies(_("By service"), Column(_("Service")), list(services)),
    )
    is_mixed = any(booking.quote.currency != catalogue.currency for booking in bookings)
    note = _("Amounts in another currency than %(currency)s are left out.") % {"currency": catalogue.currency}
    return Section(_("Bookings"), figures, tables, note if is_mixed else "")


def _tallies(title: str, first: Column, tallies: list[tuple[date | str, _Tally]]) -> Table:
    columns = (
        first,
        Column(_("Visits"), Unit.COUNT),
        Column(_("Revenue"), Unit.MONEY, charted=True),
        Column(_("Cancellations"), Unit.COUNT),
        Column(_("No-shows"), Unit.COUNT),
    )
    return Table(title, columns, [(key, *vars(tally).values()) for key, tally in tallies])


def _team(catalogue: Catalogue, days: Days) -> Section:
    loads, now = workloads(catalogue, days), timezone.now()
    measures = (
        Column(_("Hours available"), Unit.MINUTES),
        Column(_("Hours booked"), Unit.MINUTES, charted=True),
        Column(_("Hours worked"), Unit.MINUTES),
        Column(_("Driving"), Unit.MINUTES),
        Column(_("Utilisation"), Unit.PERCENT),
    )

    def measured(available: int, booked: int, worked: int, driving: int) -> tuple[object, ...]:
        return available, booked, worked, driving, percent(booked, available)

    minutes = [(load.available, load.booked, load.worked(now), load.driving) for load in loads]
    rows = [(load.technician.name, len(load.visits), *measured(*own)) for load, own in zip(loads, minutes, strict=True)]
    totals = measured(*map(sum, zip((0, 0, 0, 0), *minutes, strict=True)))
    columns = (Column(capfirst(wording.technician_label(catalogue))), Column(_("Visits"), Unit.COUNT), *measures)
    figures = tuple(Figure(column.label, column.unit, value) for column, value in zip(measures, totals, strict=True))
    return Section(_("Team"), figures, (Table(_("By person"), columns, rows),))
