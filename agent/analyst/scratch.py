"""An invented year and a half of a clinic, for the reference questions. Use it in a transaction that is undone."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import psycopg
from django.db import connection, transaction
from django.utils import timezone

from agent.models import Conversation
from bookings.models import Booking, Customer, WaitlistEntry
from bookings.models.payments import Payment
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .guards.login import prepare_session
from .models import Login

TODAY = date(2027, 3, 17)
_STATUSES = {
    True: ["completed"] * 14 + ["cancelled"] * 4 + ["no_show"] * 2,
    False: ["confirmed"] * 5 + ["cancelled"],
}


def fill(catalogue: Catalogue, bookings: int = 900) -> None:
    """Writes rows directly: no action would book in the past, or at a time of our choosing."""
    rng = random.Random(1)
    with scope(catalogue.id):
        customers = Customer.objects.bulk_create(Customer(name=f"Customer {n}", language="fr") for n in range(300))
        visits = [_booking(catalogue, rng, rng.choice(customers)) for _ in range(bookings)]
        made_at = [each.start_at - timedelta(days=rng.randint(0, 30)) for each in visits]
        Booking.objects.bulk_create(visits)
        _backdate(Booking, visits, made_at)
        Payment.objects.bulk_create(payment for each in visits for payment in _payments(each, rng))
        WaitlistEntry.objects.bulk_create(
            WaitlistEntry(service_id=each.service_id, first_day=TODAY, last_day=TODAY, status=status)
            for each, status in zip(visits, ["waiting", "offered", "waiting", "left"] * 4, strict=False)
        )
        chats = Conversation.objects.bulk_create(_conversation(rng) for _ in range(120))
        _backdate(Conversation, chats, [_moment(catalogue, rng, -60, 0) for _ in chats])
        # The views answer to the session's own role, and no other session can see uncommitted rows.
        Login.objects.create(role=connection.connection.info.user)


@contextmanager
def session(catalogue: Catalogue, now: datetime | None = None) -> Iterator[psycopg.Connection]:
    """A read-only savepoint on the application's connection, in place of the business's login."""
    with transaction.atomic():
        prepare_session(connection.connection, catalogue, now or timezone.now())
        yield connection.connection
        transaction.set_rollback(True)


def _moment(catalogue: Catalogue, rng: random.Random, earliest: int, latest: int) -> datetime:
    """Mostly in the last weeks. Just after midnight, the local date is not the one in UTC."""
    day = TODAY + timedelta(days=round(rng.triangular(earliest, latest, 0)))
    return datetime.combine(day, time(rng.choice([0, 9, 9, 10, 11, 14, 15, 17]), 30), catalogue.zone)


def _booking(catalogue: Catalogue, rng: random.Random, customer: Customer) -> Booking:
    service, start = rng.choice(catalogue.services), _moment(catalogue, rng, rng.choice([-440, -60]), 45)
    status = rng.choice(_STATUSES[start.date() < TODAY])
    return Booking(
        customer=customer,
        service_id=service.id,
        service_name=service.key,
        technician_id=rng.choice(catalogue.technicians).id,
        start_at=start,
        end_at=start + timedelta(minutes=service.minutes),
        minutes=service.minutes,
        price=service.price + rng.choice([0, 0, 5]),
        currency=catalogue.currency,
        status=status,
        late=status == "cancelled" and rng.random() < 0.4,
        channel=rng.choice(["page", "page", "admin", "chat", "sms"]),
    )


def _payments(booking: Booking, rng: random.Random) -> Iterator[Payment]:
    if booking.status != Booking.Status.COMPLETED:
        return
    for amount in rng.choice([[], [booking.price, Decimal(-10)], *[[booking.price]] * 6]):
        yield Payment(
            booking=booking,
            amount=amount,
            tax=0,
            tax_percent=0,
            currency=booking.currency,
            method=rng.choice(["card", "card", "cash", "cheque"]),
            received_on=booking.start_at.date() + timedelta(days=rng.choice([0, 0, 3])),
        )


def _conversation(rng: random.Random) -> Conversation:
    return Conversation(
        channel=rng.choice(["chat", "chat", "sms"]),
        received=rng.randint(0, 6),
        booking=rng.choice(["", "REFERENCE"]),
        hand_over_reason=rng.choice(["", "", "", Conversation.Reason.ASKED]),
    )


def _backdate(
    model: type[Booking | Conversation], rows: list[Booking] | list[Conversation], to: list[datetime]
) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET created_at = given.at "
            "FROM unnest(%s::bigint[], %s::timestamptz[]) AS given (key, at) WHERE id = given.key",
            [[row.pk for row in rows], to],
        )
