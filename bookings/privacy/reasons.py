"""The reason for an override is free text, so it stays out of the audit chain, on its event, and can be erased."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import QuerySet

from bookings.models import Event
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

_A_RUN = 2000


def with_a_reason() -> QuerySet[Event]:
    return Event.objects.filter(data__override__has_key="reason")


def reasons_of(event_ids: Iterable[int]) -> dict[int, str]:
    """Needs a scope."""
    events = with_a_reason().filter(pk__in=list(event_ids))
    return {event.pk: event.data["override"]["reason"] for event in events}


def forget_reasons(events: Iterable[Event]) -> None:
    for event in events:
        del event.data["override"]["reason"]
        event.save(update_fields=["data"])


def forget_old_reasons(catalogue: Catalogue, cutoff: datetime) -> int:
    with scope(catalogue.id):
        events = list(with_a_reason().filter(at__lt=cutoff)[:_A_RUN])
        forget_reasons(events)
    return len(events)
