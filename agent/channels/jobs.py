from django.db import transaction
from django.utils import timezone

from bookings.outbox import Subscriber, set_timer
from bookings.outbox.nudging import nudge


def run_soon(subscriber: Subscriber, subject_id: int) -> None:
    """A job with no event, since the audit trail has no use for one entry a message. Needs a scope."""
    set_timer(subscriber.name, timezone.now(), subject_id)
    transaction.on_commit(nudge)
