"""Claims due jobs one at a time and runs them."""

import logging
import math
import time
from datetime import timedelta

from django.utils import timezone

from bookings.models import Event, Job
from bookings.tenancy import scope

from .subscribers import SUBSCRIBERS, Subscriber, Work

# Longer than any handler's own time limits.
LEASE = timedelta(seconds=90)

# Only subscribers that this process knows: during an upgrade, a newer one's jobs wait for a newer worker.
_CLAIM = """
    UPDATE bookings_job SET due_at = %(lease_ends)s, attempts = attempts + 1
    WHERE id = (
        SELECT id FROM bookings_job
        WHERE due_at <= %(now)s AND gave_up_at IS NULL AND subscriber = ANY(%(subscribers)s)
        ORDER BY due_at, id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING *
"""

logger = logging.getLogger(__name__)


def run_due_jobs(*, seconds: float = math.inf, only: str = "") -> int:
    """Runs jobs, all or `only` one subscriber's, until none is due or the time is up. Returns how many."""
    deadline, count = time.monotonic() + seconds, 0
    while time.monotonic() < deadline and (job := _claim([only] if only else list(SUBSCRIBERS))):
        _run(job, SUBSCRIBERS[job.subscriber])
        count += 1
    return count


def _claim(subscribers: list[str]) -> Job | None:
    now = timezone.now()
    claimed = Job.objects.raw(_CLAIM, {"now": now, "lease_ends": now + LEASE, "subscribers": subscribers})
    return next(iter(claimed), None)


def _run(job: Job, subscriber: Subscriber) -> None:
    event = None
    if job.event_id:
        with scope(job.business_id):
            event = Event.objects.get(pk=job.event_id)
    work = Work(job.business_id, event, job.subject_id, job.attempts)
    # If the lease ran out and another worker claimed the job, it is theirs now.
    ours = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    try:
        subscriber.handle(work)
    except Exception as error:
        logger.exception("Job %s failed on attempt %d", job, job.attempts)
        now, cause = timezone.now(), type(error).__name__
        if job.attempts < (subscriber.most_attempts or math.inf):
            ours.update(last_error=cause, due_at=now + subscriber.wait_after(job.attempts))
            return
        if subscriber.on_giving_up:
            subscriber.on_giving_up(work)
        ours.update(last_error=cause, gave_up_at=now)
    else:
        ours.delete()
