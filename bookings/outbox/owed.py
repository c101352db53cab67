"""Which events a subscriber has still to handle. A job may stand for several."""

from django.db.models import Exists, OuterRef, Q

from bookings.models import Event, Job


def owed_event_ids(business_id: int, subscriber: str) -> list[int]:
    jobs = Job.objects.filter(business_id=business_id, subscriber=subscriber, event__isnull=False)
    return sorted(pk for job in jobs.only("event_id", "more_event_ids") for pk in job.event_ids)


def take_queued_events(business_id: int, subscriber: str) -> list[Event]:
    """For a job that does the work of those queued behind it, which are deleted. Needs a scope."""
    queued = Job.objects.filter(business_id=business_id, subscriber=subscriber, event__isnull=False).exclude(lane="")
    jobs = list(queued.select_for_update(skip_locked=True).only("event_id", "more_event_ids"))
    Job.objects.filter(pk__in=[job.pk for job in jobs]).delete()
    return list(Event.objects.filter(pk__in=[pk for job in jobs for pk in job.event_ids]).order_by("id"))


def is_owed(business_id: int, subscriber: str) -> Exists:
    """A condition on a query of events."""
    about = Q(event=OuterRef("pk")) | Q(more_event_ids__contains=[OuterRef("pk")])
    return Exists(Job.objects.filter(about, business_id=business_id, subscriber=subscriber))
