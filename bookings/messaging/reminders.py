"""A reminder is a scheduled message. It looks at its booking again when it fires, so a stale one does no harm."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.db import connection
from django.utils import timezone

from bookings.models import Booking
from bookings.models.messages import Kind, Message, MessageSettings, Status
from bookings.outbox import set_timers

from .delivery import TIMER

_REMINDER_LOCKS = 4


def plan_reminders(
    booking_ids: Collection[int], preferences: MessageSettings, since: datetime, *, untold: Collection[int] = ()
) -> None:
    """Brings these bookings' reminders in line with their starts. Safe to repeat. Needs a scope.

    None is added for a time before `since` or the booking's last change: the customer has only just been told.
    Those `untold` were not, so they get one all the same if none is left.
    """
    # Otherwise a job that read the old start could remove the reminder that another has set for the new one.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_REMINDER_LOCKS, preferences.business_id])
    planned: defaultdict[int | None, list[Message]] = defaultdict(list)
    reminders = Message.objects.filter(booking_id__in=booking_ids, kind=Kind.REMINDER).order_by("key")
    for reminder in reminders.only("booking_id", "key", "status", "visit_at"):
        planned[reminder.booking_id].append(reminder)
    bookings = Booking.objects.filter(pk__in=booking_ids, status=Booking.Status.CONFIRMED)
    owed = [
        reminder
        for booking in bookings.only("customer_id", "contact_name", "start_at", "created_at", "updated_at")
        for reminder in _owed(booking, planned[booking.pk], preferences.reminder_hours, since, booking.pk in untold)
    ]
    kept = {reminder.pk for reminder in owed}
    if stale := [each.pk for row in planned.values() for each in row if each.pk not in kept]:
        Message.objects.filter(pk__in=stale, status=Status.SCHEDULED).delete()
    new = Message.objects.bulk_create(reminder for reminder in owed if reminder.pk is None)
    set_timers(TIMER.name, [(reminder.due_at, reminder.pk) for reminder in new])


def _owed(
    booking: Booking, planned: Sequence[Message], lead_hours: Collection[int], since: datetime, untold: bool
) -> list[Message]:
    """Those to keep, and those to add, which have no id yet."""
    start, now = booking.start_at, timezone.now()
    for_this_start = {reminder.key: reminder for reminder in planned if reminder.visit_at == start}
    owed, missed = [], []
    for due_at in {start - timedelta(hours=hours) for hours in lead_hours}:
        wanted = _reminder(booking, due_at)
        if wanted.key in for_this_start:
            owed.append(for_this_start.pop(wanted.key))
        elif due_at > max(since, booking.updated_at):
            owed.append(wanted)
        else:
            missed.append(due_at)
    # A lead time that has already passed takes the place of nothing: a reminder planned earlier stays instead.
    owed += list(for_this_start.values())[: len(missed)]
    if not owed and untold and start > now and any(due_at > booking.created_at for due_at in missed):
        owed.append(_reminder(booking, now + (start - now) / 2))
    return owed


def _reminder(booking: Booking, due_at: datetime) -> Message:
    return Message(
        key=f"reminder:{booking.pk}:{booking.start_at.timestamp():.0f}:{due_at.timestamp():.0f}",
        kind=Kind.REMINDER,
        due_at=due_at,
        booking_id=booking.pk,
        customer_id=booking.customer_id,
        recipient_name=booking.contact_name,
        visit_at=booking.start_at,
    )
