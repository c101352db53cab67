"""Keeps one booking's changes, and one visitor's requests, from flooding an inbox or a phone. Needs a scope."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from bookings.contacts import Contact
from bookings.models.messages import Kind, Message

from .topics import Topic

DAY = timedelta(hours=24)
CHANGES = (Kind.CHANGE, Kind.AMENDMENT, Kind.SERIES_CHANGE)
# After the first change told in a day, after the second, and so on. The last one repeats.
PAUSES = tuple(timedelta(seconds=seconds) for seconds in (0, 30, 300, 1800, 3600))
ENDINGS = (Kind.CANCELLATION, Kind.SERIES_CANCELLATION)
_SOURCE_LOCKS = 5


def end_of_pause(message: Message, topic: Topic) -> datetime | None:
    """When a change that follows others may leave. By then a later one may speak for it."""
    if topic.kind not in CHANGES or message.to_record:
        return None
    lately = Message.objects.filter(same_subject(message), kind__in=CHANGES, tried_at__gt=timezone.now() - DAY)
    told = sorted(filter(None, lately.exclude(key=message.key).values_list("tried_at", flat=True)))
    until = told[-1] + PAUSES[min(len(told), len(PAUSES)) - 1] if told else None
    return until if until and until > timezone.now() else None


def is_over_allowance(message: Message, topic: Topic) -> bool:
    """Only this source's messages count, so it can hold back nobody else's. Codes are counted apart."""
    if not message.source or not settings.RATE_LIMITS:
        return False
    # Held until this message is saved, so that workers side by side cannot each take the last place.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_SOURCE_LOCKS, message.source])
    # Otherwise they would be left with the confirmation of a visit that is off.
    if topic.kind in ENDINGS and _was_told(message, topic.contact):
        return False
    same_sort = Q(kind=Kind.CODE) if topic.kind is Kind.CODE else ~Q(kind=Kind.CODE)
    return is_spent(message.source, topic.contact, same_sort & ~Q(key=message.key))


def is_spent(source: str, contact: Contact, counted: Q) -> bool:
    """Whether the `counted` messages of a source leave it no room to write to this contact."""
    if not source or not settings.RATE_LIMITS:
        return False
    lately = Message.objects.filter(counted, source=source, tried_at__gt=timezone.now() - DAY)
    caused = list(lately.values_list("recipient", flat=True))
    each, in_all = settings.MESSAGES_BY_SOURCE
    theirs = {_inbox(contact.email), contact.phone}
    to_them = sum(_inbox(recipient) in theirs for recipient in caused)
    return len(caused) >= in_all or (to_them >= each and not _proved_by_source(source, contact))


def _was_told(message: Message, contact: Contact) -> bool:
    """That the visit is on, the last time. Otherwise cancelling and undoing in turn would have no limit."""
    earlier = Message.objects.filter(same_subject(message), tried_at__isnull=False).exclude(key=message.key)
    theirs = earlier.filter(recipient__in=(contact.email, contact.phone)).order_by("tried_at", "id")
    return theirs.values_list("kind", flat=True).last() not in (None, *ENDINGS)


def same_subject(message: Message) -> Q:
    return Q(booking_id=message.booking_id) if message.booking_id else Q(series_id=message.series_id or 0)


def _proved_by_source(source: str, contact: Contact) -> bool:
    """Someone who has given back a code is only writing to themselves."""
    given = list(filter(None, (contact.email, contact.phone)))
    passed = Message.objects.filter(source=source, verification__verified_at__gt=timezone.now() - DAY)
    return passed.filter(verification__destination=given[0]).exists() if given else False


def _inbox(recipient: str) -> str:
    """The same for jane.doe@ and janedoe+2@, which are often one inbox."""
    name, at, domain = recipient.partition("@")
    return f"{name.partition('+')[0].replace('.', '')}@{domain}" if at else recipient
