"""Runs a claimed job, and settles it: done, to be tried again, or given up."""

import logging
import math

from django.db import connection
from django.utils import timezone

from bookings.log_context import logged_as
from bookings.models import Event, Job
from bookings.tenancy import scope

from .claims import LEASE, claim, queue_due_jobs
from .subscribers import SUBSCRIBERS, Work

__all__ = ["LEASE", "run", "run_due_jobs"]

logger = logging.getLogger(__name__)


def run_due_jobs(*, only: str = "") -> int:
    """Runs jobs on this thread, all or `only` one subscriber's, until none is due. Returns how many."""
    count = 0
    queue_due_jobs()
    while True:
        if job := next(filter(None, (claim(lane, only=only) for lane in Job.Lane)), None):
            run(job)
            count += 1
        elif not queue_due_jobs():
            return count


def run(job: Job) -> None:
    with logged_as(job=job.pk, subscriber=job.subscriber, business_id=job.business_id):
        _run(job)


def _run(job: Job) -> None:
    subscriber, events = SUBSCRIBERS[job.subscriber], []
    if job.event_id:
        with scope(job.business_id):
            events = list(Event.objects.filter(pk__in=job.event_ids).order_by("id"))
    first = events[0] if events else None
    work = Work(job.business_id, first, job.subject_id, job.attempts, tuple(events[1:]), job.source)
    # If the lease ran out and another worker claimed the job, it is theirs now: hence `attempts` below.
    try:
        subscriber.handle(work)
    except Exception as error:
        logger.exception("Job %s failed on attempt %d", job, job.attempts)
        ours = Job.objects.filter(pk=job.pk, attempts=job.attempts)
        now, cause = timezone.now(), type(error).__name__
        if job.attempts < (subscriber.most_attempts or math.inf):
            ours.update(lane="", last_error=cause, due_at=now + subscriber.wait_after(job.attempts))
            return
        if subscriber.on_giving_up:
            subscriber.on_giving_up(work)
        ours.update(lane="", last_error=cause, due_at=now, gave_up_at=now)
    else:
        # The ORM would spend three round trips on it, for every job.
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM bookings_job WHERE id = %s AND attempts = %s", [job.pk, job.attempts])
