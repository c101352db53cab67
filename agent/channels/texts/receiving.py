"""Stores an incoming text in its sender's conversation, as a reply to what had reached them by then."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import connection
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent.channels.choices import as_chosen, choices_of, chosen
from agent.channels.jobs import run_soon
from agent.channels.models import SeenText, Thread
from agent.conversations import LONGEST_MESSAGE
from agent.conversations.relayed import open_conversation, receive_after, settle_aside
from agent.conversations.turns import MOST_MESSAGES
from agent.models import Message
from bookings.actors import Actor, ActorKind, Channel
from bookings.contacts import plain_text
from bookings.messaging.opt_outs import honour_keyword
from bookings.models import Booking, Customer
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from . import reminders
from .relaying import RELAY, unsettled

FORGOTTEN_AFTER = timedelta(hours=24)
WITH_STAFF_FOR = timedelta(days=7)
REPEATS_STOP_AFTER = timedelta(days=7)
_SENDER_LOCKS = 61


@dataclass(frozen=True)
class Text:
    sid: str
    channel: Channel
    phone: str
    body: str


def receive_text(catalogue: Catalogue, text: Text) -> None:
    with scope(catalogue.id):
        # One sender's messages are stored one at a time, so two first ones share a conversation.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_SENDER_LOCKS, text.phone])
        if not SeenText.objects.get_or_create(sid=text.sid)[1]:
            return
        SeenText.objects.filter(at__lt=timezone.now() - REPEATS_STOP_AFTER).delete()
        actor = Actor(ActorKind.CUSTOMER, text.channel)
        if honour_keyword(business_id=catalogue.id, actor=actor, phone=text.phone, text=text.body):
            return
        thread = _current_thread(text)
        reminded = reminders.just_reminded(text.phone, thread) if text.channel is Channel.SMS else None
        thread = thread or open_thread(text.channel, text.phone, _language(catalogue, text.phone, reminded))
        store_text(catalogue, thread, text.body, text.sid, reminded)
        run_soon(RELAY, thread.pk)


def open_thread(channel: Channel, phone: str, language: str, *, simulated: bool = False) -> Thread:
    """Needs a scope."""
    return Thread.objects.create(conversation=open_conversation(channel, language, phone), simulated=simulated)


def store_text(catalogue: Catalogue, thread: Thread, body: str, sid: str, reminded: Booking | None = None) -> None:
    """`reminded` is the booking whose reminder this answers. Needs a scope."""
    conversation, body = thread.conversation, plain_text(body)
    if len(body) > LONGEST_MESSAGE:
        body = body[: LONGEST_MESSAGE - 1] + "…"
    with translation.override(conversation.language):
        if not body:
            settle_aside(conversation, _("(an attachment)"), _("I can only read text. Could you write it instead?"))
        elif reminded and reminders.confirms(catalogue, reminded, body, conversation.language):
            settle_aside(conversation, body, reminders.confirm_attendance(catalogue, reminded))
        else:
            seen = None if reminded else Message.objects.filter(pk=thread.shown_id or 0).first()
            choice = chosen(reminders.choices_for(reminded) if reminded else choices_of(seen), body)
            words, action = (as_chosen(body, choice.label), choice.action) if choice else (body, "")
            receive_after(conversation, seen.pk if seen else None, text=words, action=action, client_id=sid)
    Thread.objects.filter(pk=thread.pk).update(heard_at=timezone.now())


def _current_thread(text: Text) -> Thread | None:
    threads = Thread.objects.filter(conversation__sender=text.phone, conversation__channel=text.channel)
    latest = threads.filter(simulated=False).select_related("conversation").order_by("conversation__active_at").last()
    if latest is None or latest.conversation.received >= 2 * MOST_MESSAGES:
        return None
    idle = timezone.now() - latest.conversation.active_at
    is_live = idle < (WITH_STAFF_FOR if latest.conversation.handed_off else FORGOTTEN_AFTER)
    return latest if is_live or unsettled(latest).exists() else None


def _language(catalogue: Catalogue, phone: str, reminded: Booking | None) -> str:
    if reminded:
        return reminded.contact.language or catalogue.language
    known = Customer.objects.filter(phone=phone).order_by("id").values_list("language", flat=True)
    return known.last() or catalogue.language
