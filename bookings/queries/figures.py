"""What each figure means. Reports, the office's pages and the analyst's views are all built from these.

Subqueries use `_base_manager`, since the views are made outside any scope. Each is tied to its outer booking.
"""

from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import Case, Exists, Expression, F, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Cast, Coalesce, Extract, Greatest, Round

from bookings.actors import Channel
from bookings.models import Booking
from bookings.models.payments import Payment

Now = datetime | Expression

IS_VISIT = Q(status__in=[Booking.Status.CONFIRMED.value, Booking.Status.COMPLETED.value])
CANCELLED = Q(status=Booking.Status.CANCELLED.value)
NO_SHOW = Q(status=Booking.Status.NO_SHOW.value)
COMPLETED = Q(status=Booking.Status.COMPLETED.value)
# Bookings loaded in bulk were taken elsewhere, at another time.
TAKEN = ~Q(channel__in=[Channel.IMPORT.value, Channel.COMMAND.value])
# Already over when it was imported, and so settled elsewhere.
IMPORTED_HISTORY = Q(channel=Channel.IMPORT.value, end_at__lt=F("created_at"))

_MONEY = Payment._meta.get_field("amount")


def took_place(now: Now) -> Q:
    """Many businesses never mark a visit as done, so one that is over counts unless it is marked otherwise."""
    return COMPLETED | Q(status=Booking.Status.CONFIRMED.value, end_at__lte=now)


def first_visit() -> Q:
    before = Q(start_at__lt=OuterRef("start_at")) | Q(start_at=OuterRef("start_at"), pk__lt=OuterRef("pk"))
    earlier = Booking._base_manager.filter(IS_VISIT, before, customer_id=OuterRef("customer_id"))
    return IS_VISIT & Q(~Exists(earlier))


def minutes_worked(now: Now) -> Case:
    """From "started" to "completed" if both were recorded, or else the agreed length."""
    timed = Cast(Round(Extract(F("finished_at") - F("started_at"), "epoch") / 60.0), IntegerField())
    return Case(When(took_place(now), then=Coalesce(timed, "minutes")), default=0, output_field=IntegerField())


def left_to_pay() -> Greatest:
    """A refund is not owed again, unless it only returned an excess."""
    payments = Payment._base_manager.filter(booking=OuterRef("pk"), voided_at=None).values("booking")
    settled = payments.annotate(total=Sum(Greatest("amount", Decimal(0), output_field=_MONEY) - F("overpaid")))
    paid = Coalesce(Subquery(settled.values("total")), Decimal(0), output_field=_MONEY)
    return Greatest(F("price") - paid, Decimal(0), output_field=_MONEY)


def with_figures(bookings: QuerySet[Booking], now: Now) -> QuerySet[Any]:
    """Each booking with its part in every figure."""
    return bookings.annotate(
        is_visit=IS_VISIT,
        took_place=took_place(now),
        taken=TAKEN,
        first_visit=first_visit(),
        minutes_worked=minutes_worked(now),
        owed=Case(
            When(took_place(now) & ~IMPORTED_HISTORY, then=left_to_pay()), default=Decimal(0), output_field=_MONEY
        ),
    )
