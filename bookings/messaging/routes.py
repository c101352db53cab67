"""Chooses a message's channel and its moment. Needs a scope."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from bookings.contacts import is_mobile
from bookings.models import Customer
from bookings.models.messages import Cause, Kind, Message, MessageSettings, OptOut, Status
from bookings.scheduling.catalogue import Catalogue

from .folder import has_mail_server
from .pacing import end_of_pause, is_over_allowance
from .preferences import end_of_quiet_hours
from .sms import can_send_sms
from .topics import Topic

EMAIL, SMS = Customer.Channel.EMAIL, Customer.Channel.SMS
# A message is held through quiet hours only if the customer then has this long to act on it.
TIME_TO_ACT = timedelta(minutes=30)
# These stay ruled out until the office retries. Every other cause is looked at afresh on each attempt.
REFUSALS = (Cause.EMAIL_REFUSED, Cause.NO_MAIL_SERVER, Cause.SMS_REFUSED, Cause.UNDELIVERED, Cause.TOO_MANY)
_NUMBER_LOCKS = 3


@dataclass(frozen=True)
class Route:
    """`channel` is None when there is no way to reach the customer."""

    channel: Customer.Channel | None
    causes: dict[str, str]
    not_before: datetime | None = None


def choose_route(catalogue: Catalogue, preferences: MessageSettings, message: Message, topic: Topic) -> Route:
    """The customer's preferred channel, else the other."""
    causes = {channel: cause for channel, cause in message.causes.items() if cause in REFUSALS}
    if is_over_allowance(message, topic):
        return Route(None, dict.fromkeys((EMAIL.value, SMS.value), Cause.ONE_VISITOR.value))
    pause = end_of_pause(message, topic)
    if pause and topic.needed_by and pause + TIME_TO_ACT > topic.needed_by:
        pause = None
    morning = None if message.awaited else end_of_quiet_hours(preferences, timezone.now(), catalogue.zone)
    can_wait = morning is not None and (topic.needed_by is None or morning + TIME_TO_ACT <= topic.needed_by)
    for channel in (SMS, EMAIL) if topic.prefers_sms else (EMAIL, SMS):
        if channel in causes:
            continue
        if channel is EMAIL:
            cause = None if topic.contact.email else Cause.NO_EMAIL
        else:
            cause = _sms_obstacle(message, topic.contact.phone, preferences.daily_sms_cap)
            if not cause and morning and not can_wait and not _worth_waking(topic, causes):
                cause = Cause.QUIET_HOURS
        if not cause:
            held = can_wait and (channel is SMS or topic.kind is Kind.REMINDER)
            return Route(channel, causes, morning if held else pause)
        causes[channel.value] = cause.value
    return Route(None, causes)


def texts_to(phone: str) -> QuerySet[Message]:
    """Those that have left or are leaving."""
    left = (Status.SENDING, Status.SENT, Status.DELIVERED)
    return Message.objects.filter(channel=SMS, recipient=phone, status__in=left)


def _worth_waking(topic: Topic, causes: dict[str, str]) -> bool:
    """News of a visit at dawn, for a customer who has no other way to hear it."""
    no_email = not topic.contact.email or EMAIL in causes or not has_mail_server()
    return no_email and topic.kind not in (Kind.REMINDER, Kind.OFFER)


def _sms_obstacle(message: Message, phone: str, cap: int) -> Cause | None:
    if not phone:
        return Cause.NO_PHONE
    if not is_mobile(phone):
        return Cause.LANDLINE
    if not can_send_sms(message.business_id):
        return Cause.NO_PROVIDER
    if OptOut.objects.filter(phone=phone).exists():
        return Cause.OPTED_OUT
    # Held until this message is saved, so that workers side by side cannot each take the last place.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_NUMBER_LOCKS, phone])
    today = texts_to(phone).filter(tried_at__gt=timezone.now() - timedelta(hours=24)).exclude(key=message.key)
    sources = list(today.values_list("source", flat=True))
    # One visitor may take only half, which leaves room for the number's reminders and its owner's own requests.
    has_had_its_share = message.source and sources.count(message.source) >= max(cap // 2, 1)
    return Cause.CAPPED if len(sources) >= cap or has_had_its_share else None
