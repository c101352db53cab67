"""Removes conversations that have been idle past the business's retention period. Their bookings stay."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta

from django.db import connection
from django.utils import timezone

from agent.models import Conversation, Retention
from bookings.actors import WORKER
from bookings.outbox import Subscriber, Work, emit, set_timer
from bookings.tenancy import scope

CHECKPOINT_TABLES = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")
_BATCH = 200


def look_tomorrow() -> None:
    """One timer a business and a day, so a changed period takes effect within a day. Needs a scope."""
    set_timer(EXPIRY.name, datetime.combine(timezone.now().date() + timedelta(days=1), time(2), UTC))


def erase_conversations(conversations: Sequence[Conversation]) -> None:
    """With their messages and checkpoints. Needs a scope."""
    threads = [conversation.thread_id for conversation in conversations]
    with connection.cursor() as cursor:
        for table in CHECKPOINT_TABLES:
            cursor.execute(f"DELETE FROM {table} WHERE thread_id = ANY(%s)", [threads])
    Conversation.objects.filter(pk__in=[conversation.pk for conversation in conversations]).delete()


def _remove_idle(work: Work) -> None:
    while True:
        with scope(work.business_id):
            days = Retention.objects.values_list("days", flat=True).first() or Retention.DEFAULT_DAYS
            idle = Conversation.objects.filter(active_at__lt=timezone.now() - timedelta(days=days))
            batch = list(idle.select_for_update().order_by("id")[:_BATCH])
            if not batch:
                if Conversation.objects.exists():
                    look_tomorrow()
                return
            erase_conversations(batch)
            emit("conversation.expired", None, WORKER, count=len(batch))


EXPIRY = Subscriber(name="conversation_expiry", handle=_remove_idle)
