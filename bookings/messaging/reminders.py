"""A reminder is a scheduled message. It looks at its booking again when it fires, so a stale one does no harm."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import connection

from bookings.models import Booking
from bookings.models.messages import Kind, Message, MessageSettings, Status
from bookings.outbox import set_timers

from .delivery import TIMER

_REMINDER_LOCKS = 4


def plan_reminders(booking_ids: Collection[int], preferences: MessageSettings, since: datetime) -> None:
    """Brings these bookings' reminders in line with their starts. Safe to repeat. Needs a scope.

    None is added for a time before `since` or the booking's last change: the customer has only just been told.
    """
    # Otherwise a job that read the old start could remove the reminder that another has set for the new one.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_REMINDER_LOCKS, preferences.business_id])
    bookings = Booking.objects.filter(pk__in=booking_ids, status=Booking.Status.CONFIRMED)
    reminders = Message.objects.filter(booking_id__in=booking_ids, kind=Kind.REMINDER)
    planned = dict(reminders.values_list("key", "status"))
    wanted, new = set(), []
    for pk, customer_id, name, start, changed_at in bookings.values_list(
        "id", "customer_id", "contact_name", "start_at", "updated_at"
    ):
        for hours in set(preferences.reminder_hours):
            due_at = start - timedelta(hours=hours)
            key = f"reminder:{pk}:{start.timestamp():.0f}:{due_at.timestamp():.0f}"
            wanted.add(key)
            if key not in planned and due_at > max(since, changed_at):
                about = {"booking_id": pk, "customer_id": customer_id, "recipient_name": name, "visit_at": start}
                new.append(Message(key=key, kind=Kind.REMINDER, due_at=due_at, **about))
    if stale := [key for key, status in planned.items() if status == Status.SCHEDULED and key not in wanted]:
        reminders.filter(key__in=stale, status=Status.SCHEDULED).delete()
    set_timers(TIMER.name, [(message.due_at, message.pk) for message in Message.objects.bulk_create(new)])
