"""Work that every business is owed for ever. Each run sets its own next timer; beat sets the first."""

from celery import shared_task
from django.db.models import Exists, OuterRef
from django.utils import timezone

from bookings.models import Business, Job

from .subscribers import Subscriber, subscribe

_ROUTINES: set[str] = set()


def subscribe_routines(*subscribers: Subscriber) -> None:
    """Call from `AppConfig.ready()`."""
    subscribe(*subscribers)
    _ROUTINES.update(subscriber.name for subscriber in subscribers)


@shared_task(name="bookings.outbox.start_routines", ignore_result=True)
def start_routines() -> None:
    """For each business that has no timer: a new one, or one that is older than the routine."""
    now = timezone.now().replace(second=0, microsecond=0)
    for name in sorted(_ROUTINES):
        running = Job.objects.filter(business=OuterRef("pk"), subscriber=name, timer_at__isnull=False, gave_up_at=None)
        idle = Business.objects.filter(~Exists(running)).values_list("pk", flat=True)
        timers = [Job(business_id=pk, subscriber=name, due_at=now, timer_at=now) for pk in idle]
        Job.objects.bulk_create(timers, ignore_conflicts=True)
