"""What has been paid for a booking, and what is still owed. All of these need a scope."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet, Sum

from bookings.models import Booking
from bookings.models.payments import Payment
from bookings.records import BookingRecord

from .figures import IMPORTED_HISTORY, left_to_pay, took_place

ZERO = Decimal(0)


@dataclass(frozen=True, kw_only=True)
class PaymentRecord:
    id: int
    amount: Decimal
    tax: Decimal
    overpaid: Decimal
    method: Payment.Method
    received_on: date
    note: str
    voided: bool


@dataclass(frozen=True)
class Account:
    """One booking's money. `payments` includes refunds and voided entries."""

    booking: BookingRecord
    payments: tuple[PaymentRecord, ...]

    @property
    def standing(self) -> list[PaymentRecord]:
        return [payment for payment in self.payments if not payment.voided]

    @property
    def received(self) -> Decimal:
        return sum((payment.amount for payment in self.standing if payment.amount > 0), ZERO)

    @property
    def refunded(self) -> Decimal:
        return sum((-payment.amount for payment in self.standing if payment.amount < 0), ZERO)

    @property
    def kept(self) -> Decimal:
        return self.received - self.refunded

    @property
    def owed(self) -> Decimal:
        """A refund is not owed again, unless it only returned an excess. Nor is a visit that did not happen."""
        if self.booking.status in (Booking.Status.CANCELLED, Booking.Status.NO_SHOW):
            return ZERO
        return max(ZERO, self.booking.price - self.received + sum(payment.overpaid for payment in self.standing))

    @property
    def due_back(self) -> Decimal:
        """After the price was lowered."""
        return max(ZERO, self.kept - self.booking.price)

    @property
    def payable(self) -> Decimal:
        return max(ZERO, self.booking.price - self.kept)


def payment_record(row: Payment) -> PaymentRecord:
    return PaymentRecord(
        id=row.pk,
        amount=row.amount,
        tax=row.tax,
        overpaid=row.overpaid,
        method=Payment.Method(row.method),
        received_on=row.received_on,
        note=row.note,
        voided=row.voided_at is not None,
    )


def account_of(booking: BookingRecord) -> Account:
    rows = Payment.objects.filter(booking_id=booking.id).order_by("received_on", "id")
    return Account(booking, tuple(map(payment_record, rows)))


def kept_by_booking(booking_ids: list[int]) -> dict[int, Decimal]:
    standing = Payment.objects.filter(booking_id__in=booking_ids, voided_at=None)
    return dict(standing.values("booking_id").annotate(kept=Sum("amount")).values_list("booking_id", "kept"))


def unpaid_bookings(now: datetime, *, with_imported_history: bool = False) -> QuerySet[Any]:
    """Visits that took place and are not paid in full, each with what is `owed`."""
    over = Booking.objects.filter(took_place(now))
    if not with_imported_history:
        over = over.exclude(IMPORTED_HISTORY)
    return over.annotate(owed=left_to_pay()).filter(owed__gt=0)
