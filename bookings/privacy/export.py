"""All that a business holds on one customer, as JSON."""

import json
from collections.abc import Iterable
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from bookings.actors import Actor
from bookings.models.messages import Message, OptOut
from bookings.models.payments import Payment
from bookings.outbox import emit
from bookings.queries.catalogue import catalogue_of
from bookings.tenancy import scope

from .holders import HOLDERS
from .person import Person, find_person

# Keys to a booking, and the machinery's own columns. Any other column, a future one too, is exported.
_LEFT_OUT = frozenset({"business_id", "token", "name_key", "key", "uid", "passed", "provider_id", "last_error"})


def export_customer(*, business_id: int, actor: Actor, customer_id: int) -> str:
    actor.require_staff()
    with scope(business_id):
        person = find_person(customer_id)
        data = {
            "business": catalogue_of(business_id).name,
            "exported_at": timezone.now(),
            "customer": columns_of([person.customer])[0],
            "addresses": columns_of(person.customer.addresses.all()),
            "bookings": columns_of(person.bookings),
            "recurring_bookings": columns_of(person.series),
            "waitlist": columns_of(person.waits),
            "payments": columns_of(Payment.objects.filter(booking__customer=person.customer).order_by("id")),
            "messages": columns_of(messages_to(person).order_by("id")),
            "sms_opt_outs": columns_of(OptOut.objects.filter(phone__in=person.marks.phones)),
            **{key: holder.export(person) for key, holder in HOLDERS.items()},
        }
        emit("customer.exported", customer_id, actor)
    text = json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    # Messages quote private links, and whoever came by the file could cancel a visit with one.
    for request in person.requests:
        text = text.replace(request.token, "…")
    return text


def columns_of(rows: Iterable[Model]) -> list[dict[str, Any]]:
    return [
        {field.attname: getattr(row, field.attname) for field in row._meta.fields if field.attname not in _LEFT_OUT}
        for row in rows
    ]


def messages_to(person: Person) -> QuerySet[Message]:
    return Message.objects.filter(
        Q(customer=person.customer)
        | Q(booking__in=person.bookings)
        | Q(series__in=person.series)
        | Q(waitlist_entry__in=person.waits)
        | Q(customer=None, waitlist_entry=None, recipient__in=person.own.phones | person.own.emails)
    )
