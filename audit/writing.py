"""Turns each event into exactly one entry."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from bookings.actors import ActorKind
from bookings.masking import masked, masked_data
from bookings.models import ApiKey, Event
from bookings.outbox import Subscriber, Work
from bookings.outbox.owed import owed_event_ids
from bookings.tenancy import scope

from .chain import SUBSCRIBER, Head, digest, last_link
from .models import Entry

_CHAIN_LOCKS = 2
_BATCH = 500


def write_due_entries(business_id: int) -> None:
    """Without waiting for the worker, whose jobs will find nothing left to do."""
    ids = owed_event_ids(business_id, SUBSCRIBER)
    for first in range(0, len(ids), _BATCH):
        with scope(business_id):
            _append(business_id, list(Event.objects.filter(pk__in=ids[first : first + _BATCH]).order_by("id")))


def _append(business_id: int, events: Sequence[Event]) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_CHAIN_LOCKS, business_id])
    written = set(Entry.objects.filter(event_id__in=[event.pk for event in events]).values_list("event_id", flat=True))
    head, entries, name_of = last_link(), [], cache(_actor_name)
    for event in events:
        if event.pk not in written:
            entries.append(_entry(event, name_of(event.actor_kind, event.actor_id), head))
            head = Head(entries[-1].number, entries[-1].hash)
    Entry.objects.bulk_create(entries)


def _entry(event: Event, actor_name: str, after: Head) -> Entry:
    entry = Entry(
        number=after.number + 1,
        previous_hash=after.hash,
        event_id=event.pk,
        at=event.at,
        kind=event.kind,
        subject_id=event.subject_id,
        booking_id=_id_of("booking", event),
        customer_id=_id_of("customer", event),
        actor_kind=event.actor_kind,
        actor_id=event.actor_id,
        actor_name=masked(actor_name),
        channel=event.channel,
        data=_without_contacts(_without_reason(event.data)),
    )
    entry.hash = digest(entry)
    return entry


def _without_reason(data: dict[str, Any]) -> dict[str, Any]:
    """An override's reason may name the customer, so it stays on the event, where it can be erased."""
    if "override" not in data:
        return data
    return {**data, "override": {key: value for key, value in data["override"].items() if key != "reason"}}


def _without_contacts(data: dict[str, Any]) -> dict[str, Any]:
    """An imported booking's reference may be all digits, and is still no phone number."""
    return {**masked_data(data), **({"reference": data["reference"]} if "reference" in data else {})}


def _id_of(subject: str, event: Event) -> int | None:
    found = event.subject_id if event.kind.startswith(f"{subject}.") else event.data.get(f"{subject}_id")
    return found if isinstance(found, int) else None


def _actor_name(kind: str, actor_id: int | None) -> str:
    """Copied, since a member may leave. A username that is an e-mail address loses its domain."""
    if actor_id and kind == ActorKind.USER:
        user = User.objects.filter(pk=actor_id).first()
        return (user.get_full_name() or user.get_username().partition("@")[0]) if user else ""
    if actor_id and kind == ActorKind.API_KEY:
        return str(ApiKey.objects.filter(pk=actor_id).first() or "")
    return ""


def _write_entry(work: Work) -> None:
    if work.event:
        with scope(work.business_id):
            _append(work.business_id, work.events)


AUDIT = Subscriber(name=SUBSCRIBER, handle=_write_entry, wants=lambda event: True, takes_batches=True)
