"""When the clock steps back, jobs that were due seem to lie in the future. This brings them back."""

from celery import shared_task
from django.utils import timezone

from bookings.models import Job
from bookings.outbox.claims import LEASE
from bookings.outbox.subscribers import SUBSCRIBERS


@shared_task(name="config.bring_jobs_back", ignore_result=True)
def bring_jobs_back() -> None:
    """A queued job is due, and no lease or wait ends further off than its length. Timers keep their time."""
    now = timezone.now()
    # One lease of slack, for a job written this instant or by a machine that is slightly ahead.
    ahead = Job.objects.filter(gave_up_at=None, due_at__gt=now + LEASE)
    ahead.exclude(lane="").update(due_at=now)
    tried = ahead.filter(lane="", attempts__gt=0, subscriber__in=SUBSCRIBERS)
    for name, attempts in tried.values_list("subscriber", "attempts").distinct():
        latest = now + max(LEASE, SUBSCRIBERS[name].wait_after(attempts))
        tried.filter(subscriber=name, attempts=attempts, due_at__gt=latest + LEASE).update(due_at=latest)
