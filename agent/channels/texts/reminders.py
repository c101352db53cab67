"""Replies to a reminder: 1 confirms the visit, 2 moves it and 3 cancels it. Needs a scope."""

from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from agent.channels.models import Attendance, Thread
from agent.exchange import Button
from agent.language.consent import Consent, Shown, judge_consent
from bookings import wording
from bookings.actors import Actor, ActorKind, Channel
from bookings.contacts import name_key
from bookings.messaging.routes import texts_to
from bookings.models import Booking
from bookings.models.messages import Kind
from bookings.outbox import emit
from bookings.scheduling.catalogue import Catalogue


def just_reminded(phone: str, thread: Thread | None) -> Booking | None:
    """The booking of the latest reminder to this number, unless the sender and we have written since.

    Confirming does not end the matter: a "3" that follows a "1" is still about the reminder.
    """
    reminders = texts_to(phone).filter(
        kind=Kind.REMINDER,
        booking__status=Booking.Status.CONFIRMED,
        booking__start_at=F("visit_at"),
        visit_at__gt=timezone.now(),
    )
    reminder = reminders.select_related("booking").order_by("tried_at").last()
    if reminder is None or thread is None:
        return reminder.booking if reminder else None
    since = thread.conversation.messages.filter(at__gt=reminder.tried_at)
    # What the channel settled by itself has no `client_id`, no member of staff, and is not the agent's prompt.
    talk = ~Q(client_id="") | Q(user_id__isnull=False) | Q(pk=thread.conversation.prompt_id or 0)
    return None if since.filter(talk).exists() else reminder.booking


def choices_for(booking: Booking) -> list[Button]:
    about = {"reference": booking.reference}
    return [
        Button("", ""),  # `confirms` takes the first.
        Button(f"move:{booking.reference}", _("Move %(reference)s") % about),
        Button(f"cancel:{booking.reference}", _("Cancel %(reference)s") % about),
    ]


def confirms(catalogue: Catalogue, booking: Booking, text: str, language: str) -> bool:
    if name_key(text) == "1":
        return True
    shown = Shown(catalogue.local_date(timezone.now()), booking.start_at.astimezone(catalogue.zone))
    return judge_consent(text, language=language, shown=shown) is Consent.YES


def confirm_attendance(catalogue: Catalogue, booking: Booking) -> str:
    """Returns what to tell the customer."""
    if Attendance.objects.get_or_create(booking=booking, start_at=booking.start_at)[1]:
        about = {"reference": booking.reference, "booking_id": booking.pk, "customer_id": booking.customer_id}
        emit("booking.attendance_confirmed", booking.pk, Actor(ActorKind.CUSTOMER, Channel.SMS), **about)
    when = wording.when(catalogue, booking.start_at, booking.arrival_window_minutes)
    return _("Thank you, your appointment is confirmed: %(when)s.") % {"when": when}
