"""How far behind the outbox is."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q
from django.utils import timezone

from bookings.models import Job
from bookings.outbox.subscribers import SUBSCRIBERS


@dataclass(frozen=True)
class Backlog:
    """`lag` is how many seconds the oldest due job has waited. A job that failed is due again only after its pause."""

    lag: float = 0
    due: int = 0
    retrying: int = 0
    given_up: int = 0


def backlogs() -> dict[str, Backlog]:
    """By subscriber, those with nothing to do included."""
    now = timezone.now()
    live = Q(gave_up_at=None)
    due, failed = live & Q(due_at__lte=now), live & ~Q(last_error="")
    rows = (
        Job.objects.filter(due | failed | ~live)
        .values_list("subscriber")
        .annotate(
            oldest=Min("due_at", filter=due, default=now),
            due=Count("pk", filter=due),
            retrying=Count("pk", filter=failed),
            given_up=Count("gave_up_at"),
        )
    )
    found = {name: Backlog((now - oldest).total_seconds(), *counts) for name, oldest, *counts in rows}
    return dict.fromkeys(SUBSCRIBERS, Backlog()) | found
