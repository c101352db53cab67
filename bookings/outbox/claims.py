"""How a job comes to a worker. It waits for its time, then queues in a lane, where businesses take turns.

The two steps keep each statement to a few index entries, however many timers wait and however long a queue is.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils import timezone

from bookings.models import Job

from .subscribers import SUBSCRIBERS

# A living worker renews it, so this is only how long a dead one's jobs wait.
LEASE = timedelta(seconds=15)

_PAST_EVERY_ID = 2**63 - 1
_COLUMNS = [field.attname for field in Job._meta.concrete_fields]

# Both name the subscribers that this process knows: during an upgrade, a newer one's jobs wait for a newer worker.
_QUEUE = """
    UPDATE bookings_job SET lane = CASE WHEN more_event_ids IS NOT NULL THEN 'slow'
        ELSE (%(lanes)s::text[])[array_position(%(subscribers)s::text[], subscriber::text)] END
    WHERE id = ANY(ARRAY(
        SELECT id FROM bookings_job
        WHERE lane = '' AND gave_up_at IS NULL AND due_at <= %(now)s AND subscriber = ANY(%(subscribers)s)
        ORDER BY due_at LIMIT 5000 FOR UPDATE SKIP LOCKED))
"""
_CLAIM = f"""
    UPDATE bookings_job SET lane = '', due_at = %(lease_ends)s, attempts = attempts + 1
    WHERE id = (
        SELECT job.id
        FROM unnest(%(firsts)s::bigint[], %(lasts)s::bigint[]) WITH ORDINALITY AS span (first, last, rank),
        LATERAL (
            SELECT id FROM bookings_job
            WHERE lane = %(lane)s AND business_id BETWEEN span.first AND span.last
                AND gave_up_at IS NULL AND due_at <= %(now)s AND subscriber = ANY(%(subscribers)s)
            ORDER BY business_id, due_at, id LIMIT 1 FOR UPDATE SKIP LOCKED) AS job
        ORDER BY span.rank LIMIT 1)
    RETURNING {", ".join(_COLUMNS)}
"""


def queue_due_jobs() -> int:
    """Timers, retries and the jobs of dead workers. An event's jobs are born in their lane. Returns how many."""
    lanes = [subscriber.lane.value for subscriber in SUBSCRIBERS.values()]
    with connection.cursor() as cursor:
        cursor.execute(_QUEUE, {"now": timezone.now(), "subscribers": list(SUBSCRIBERS), "lanes": lanes})
        return int(cursor.rowcount)


def claim(lane: Job.Lane, *, after: int = 0, skipping: Collection[int] = (), only: str = "") -> Job | None:
    """The oldest job of the first business that has one, going round the ids from the one `after`."""
    now, spans = timezone.now(), _spans(after, skipping)
    parameters: dict[str, Any] = {
        "lane": lane.value,
        "firsts": [first for first, _ in spans],
        "lasts": [last for _, last in spans],
        "subscribers": [only] if only else list(SUBSCRIBERS),
        "now": now,
        "lease_ends": now + LEASE,
    }
    with connection.cursor() as cursor:
        cursor.execute(_CLAIM, parameters)
        row = cursor.fetchone()
    return Job.from_db(connection.alias, _COLUMNS, row) if row else None


def renew(job: Job) -> None:
    """Does nothing to a job that has been settled or claimed again, since either changes its due time."""
    lease_ends = timezone.now() + LEASE
    if Job.objects.filter(pk=job.pk, due_at=job.due_at).update(lane="", due_at=lease_ends):
        job.due_at = lease_ends


def _spans(after: int, skipping: Collection[int]) -> list[tuple[int, int]]:
    """Ranges of ids, in the order of their turns. `NOT IN` would read through a skipped business's whole queue."""
    spans: list[tuple[int, int]] = []
    for first, last in ((after + 1, _PAST_EVERY_ID), (0, after)):
        gaps = sorted(each for each in skipping if first <= each <= last)
        spans += zip([first, *(gap + 1 for gap in gaps)], [*(gap - 1 for gap in gaps), last], strict=True)
    return spans
