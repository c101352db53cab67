"""The bookings' figures, added up for some days or for a customer. All of these need a scope."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, Expression, F, Q, QuerySet, Sum
from django.utils import timezone

from bookings.models import Booking
from bookings.queries.figures import CANCELLED, COMPLETED, IS_VISIT, NO_SHOW, TAKEN, first_visit, took_place
from bookings.scheduling.catalogue import Catalogue

from .content import Days


@dataclass(frozen=True, kw_only=True)
class Totals:
    """`value` is the price of all the visits, and `revenue` of those that took place. Both are in today's currency."""

    bookings: int = 0
    visits: int = 0
    completed: int = 0
    took_place: int = 0
    customers: int = 0
    new_customers: int = 0
    minutes: int = 0
    value: Decimal = Decimal(0)
    revenue: Decimal = Decimal(0)
    cancelled: int = 0
    cancelled_late: int = 0
    no_shows: int = 0
    in_other_currencies: int = 0
    taken: int = 0


def totals(catalogue: Catalogue, days: Days) -> Totals:
    taken = Booking.objects.filter(TAKEN, **days.lookup("created_at", catalogue)).count()
    return totals_of(catalogue, _starting_on(catalogue, days), taken=taken)


def totals_of(catalogue: Catalogue, bookings: QuerySet[Booking], *, taken: int = 0) -> Totals:
    return _totals(bookings.aggregate(**_measures(catalogue)), taken)


def totals_by(catalogue: Catalogue, days: Days, group: Expression | F) -> dict[Any, Totals]:
    rows = _starting_on(catalogue, days).values(group=group).annotate(**_measures(catalogue)).order_by()
    return {row.pop("group"): _totals(row) for row in map(dict, rows)}


def _starting_on(catalogue: Catalogue, days: Days) -> QuerySet[Booking]:
    return Booking.objects.filter(**days.lookup("start_at", catalogue))


def _totals(row: dict[str, Any], taken: int = 0) -> Totals:
    return Totals(**{name.removeprefix("total_"): value for name, value in row.items()}, taken=taken)


def _measures(catalogue: Catalogue) -> dict[str, Any]:
    over, in_currency = took_place(timezone.now()), Q(currency=catalogue.currency)
    measures = {
        "bookings": Count("id"),
        "visits": Count("id", filter=IS_VISIT),
        "completed": Count("id", filter=COMPLETED),
        "took_place": Count("id", filter=over),
        "customers": Count("customer_id", filter=over, distinct=True),
        "new_customers": Count("id", filter=over & first_visit()),
        "minutes": Sum("minutes", filter=IS_VISIT, default=0),
        "value": Sum("price", filter=IS_VISIT & in_currency, default=0),
        "revenue": Sum("price", filter=over & in_currency, default=0),
        "cancelled": Count("id", filter=CANCELLED),
        "cancelled_late": Count("id", filter=CANCELLED & Q(late=True)),
        "no_shows": Count("id", filter=NO_SHOW),
        "in_other_currencies": Count("id", filter=~in_currency),
    }
    # An aggregate cannot have the name of a column.
    return {f"total_{name}": measure for name, measure in measures.items()}
