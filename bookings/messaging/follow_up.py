"""What happens to a message after its first outcome: the office's decisions, and the provider's reports."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from bookings.actors import WORKER, Actor
from bookings.models import WaitlistEntry
from bookings.models.messages import Cause, Kind, Message, Status
from bookings.outbox import emit
from bookings.tenancy import scope

from .delivery import schedule
from .opt_outs import opt_out
from .routes import SMS
from .sms import UNSUBSCRIBED


def not_reached() -> QuerySet[Message]:
    """What the office can still usefully follow up: not a visit that is over, nor an offer that has ended."""
    now = timezone.now()
    open_items = Message.objects.filter(status=Status.NOT_REACHED, dealt_with=False).exclude(kind=Kind.CODE)
    open_items = open_items.exclude(Q(kind=Kind.WAITING) & ~Q(waitlist_entry__status=WaitlistEntry.Status.WAITING))
    return open_items.exclude(booking__end_at__lt=now).exclude(waitlist_entry__offer_expires_at__lt=now)


def can_be_retried(message: Message) -> bool:
    """A code is the customer's to ask for again."""
    return message.status == Status.NOT_REACHED and message.kind != Kind.CODE


def retry(*, business_id: int, actor: Actor, message_id: int) -> bool:
    """Sends it again, to the details now on the customer's record. False if it needs no retry."""
    actor.require_staff()
    with scope(business_id):
        message = Message.objects.select_for_update(no_key=True).filter(pk=message_id).first()
        if message is None or not can_be_retried(message):
            return False
        message.causes, message.channel, message.last_error = {}, "", ""
        message.to_record, message.awaited, message.dealt_with = True, True, False
        message.source = ""
        schedule(message, timezone.now())
        _announce("message.retried", message, actor)
        return True


def mark_dealt_with(*, business_id: int, actor: Actor, message_id: int) -> bool:
    """The office has told the customer some other way."""
    actor.require_staff()
    with scope(business_id):
        one = Message.objects.filter(pk=message_id)
        if changed := one.filter(status=Status.NOT_REACHED, dealt_with=False).update(dealt_with=True):
            _announce("message.dealt_with", one.get(), actor)
        return bool(changed)


def record_report(*, business_id: int, message_id: int, attempt: int, status: str, error_code: str) -> None:
    """Twilio's reports come in any order, some twice, and some before its reply to the request that sent the SMS."""
    with scope(business_id):
        under_way = Message.objects.filter(channel=SMS, attempts=attempt, status__in=(Status.SENDING, Status.SENT))
        message = under_way.select_for_update(no_key=True).filter(pk=message_id).first()
        if message is None:
            return
        if status in ("delivered", "read"):
            message.status, message.sent_at = Status.DELIVERED, message.sent_at or timezone.now()
            message.save()
        elif status in ("undelivered", "failed"):
            if error_code == str(UNSUBSCRIBED):
                opt_out(business_id=business_id, actor=WORKER, phone=message.recipient)
            message.causes = {**message.causes, SMS.value: Cause.UNDELIVERED.value}
            message.sent_at, message.last_error = None, f"Twilio {error_code}" if error_code.isdecimal() else ""
            # It goes by e-mail if it can, and otherwise to the office's list.
            schedule(message, timezone.now())


def _announce(kind: str, message: Message, actor: Actor) -> None:
    emit(kind, message.pk, actor, message=message.kind, booking_id=message.booking_id, customer_id=message.customer_id)
