from datetime import datetime

from django.db import transaction

from bookings.actors import Actor
from bookings.models import Event, Job
from bookings.tenancy import current_business_id

from .nudging import nudge
from .subscribers import SUBSCRIBERS


def emit(kind: str, subject_id: int | None, actor: Actor, **data: object) -> Event:
    """Call inside the scope that makes the change. `data` holds ids, keys and field names, never personal values."""
    event = Event.objects.create(
        kind=kind, subject_id=subject_id, actor_kind=actor.kind, actor_id=actor.id, channel=actor.channel, data=data
    )
    about = {"business_id": event.business_id, "event": event, "subject_id": subject_id, "due_at": event.at}
    Job.objects.bulk_create(
        Job(subscriber=name, lane=subscriber.lane, **about)
        for name, subscriber in SUBSCRIBERS.items()
        if subscriber.wants(event)
    )
    transaction.on_commit(nudge)
    return event


def set_timer(subscriber: str, at: datetime, subject_id: int | None = None) -> None:
    """Has `subscriber` run at that time. It must check then that there is still something to do."""
    timer = Job(business_id=current_business_id(), subscriber=subscriber, subject_id=subject_id, due_at=at, timer_at=at)
    Job.objects.bulk_create([timer], ignore_conflicts=True)
