from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.db import transaction

from bookings.actors import Actor
from bookings.models import Event, Job
from bookings.tenancy import current_business_id

from .nudging import nudge
from .subscribers import SUBSCRIBERS, Subscriber

# A job handles its events in one transaction, often under a lock that a recap needs too.
MOST_EVENTS_A_JOB = 200

_batch: ContextVar[list[tuple[Event, Actor]] | None] = ContextVar("batch", default=None)


def emit(kind: str, subject_id: int | None, actor: Actor, **data: object) -> Event:
    """Call inside the scope that makes the change. `data` holds ids, keys and field names, never personal values."""
    event = Event(
        kind=kind, subject_id=subject_id, actor_kind=actor.kind, actor_id=actor.id, channel=actor.channel, data=data
    )
    if (batch := _batch.get()) is None:
        _store([(event, actor)])
    else:
        batch.append((event, actor))
    return event


@contextmanager
def batched_events() -> Iterator[None]:
    """Stores what the block emits at its end, in order, with few jobs. Use it inside the scope that makes the change.

    Until then its events have no id. A savepoint does not take them back, so a part that may fail and be caught needs
    a block of its own.
    """
    outer = _batch.get()
    emitted: list[tuple[Event, Actor]] = []
    token = _batch.set(emitted)
    try:
        yield
    finally:
        _batch.reset(token)
    if outer is not None:
        outer.extend(emitted)
    elif emitted:
        _store(emitted)


def set_timer(subscriber: str, at: datetime, subject_id: int | None = None) -> None:
    """Has `subscriber` run at that time. It must check then that there is still something to do."""
    set_timers(subscriber, [(at, subject_id)])


def set_timers(subscriber: str, timers: Sequence[tuple[datetime, int | None]]) -> None:
    business_id = current_business_id()
    Job.objects.bulk_create(
        (
            Job(business_id=business_id, subscriber=subscriber, subject_id=pk, due_at=at, timer_at=at)
            for at, pk in timers
        ),
        ignore_conflicts=True,
    )


def _store(emitted: Sequence[tuple[Event, Actor]]) -> None:
    Event.objects.bulk_create(event for event, _actor in emitted)
    jobs = []
    for subscriber in SUBSCRIBERS.values():
        wanted = [(event, actor) for event, actor in emitted if subscriber.wants(event)]
        size = MOST_EVENTS_A_JOB if subscriber.takes_batches else 1
        jobs += [_job(subscriber, wanted[first : first + size]) for first in range(0, len(wanted), size)]
    Job.objects.bulk_create(jobs)
    transaction.on_commit(nudge)


def _job(subscriber: Subscriber, emitted: Sequence[tuple[Event, Actor]]) -> Job:
    (event, actor), *more = emitted
    return Job(
        business_id=event.business_id,
        subscriber=subscriber.name,
        lane=Job.Lane.SLOW if more else subscriber.lane,
        event=event,
        more_event_ids=[each.pk for each, _actor in more] or None,
        subject_id=event.subject_id,
        source=actor.source,
        due_at=event.at,
    )
