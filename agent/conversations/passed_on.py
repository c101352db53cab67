"""Messages that the agent passes on. Each waits in the inbox until staff answer it or mark it dealt with."""

from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from agent.channels.models import Thread
from agent.exchange import PassedOn
from agent.models import Conversation, Message, PassedOnMessage
from bookings.actors import Actor
from bookings.contacts import plain_text
from bookings.outbox import emit
from bookings.tenancy import scope

from .records import find_conversation


def waiting() -> QuerySet[PassedOnMessage]:
    return PassedOnMessage.objects.filter(dealt_with_at=None)


def from_customers() -> QuerySet[PassedOnMessage]:
    """Those that wait, less what staff wrote in the simulator."""
    return waiting().filter(~Exists(Thread.objects.filter(conversation=OuterRef("conversation"), simulated=True)))


def store_passed_on(conversation: Conversation, message: Message, passed_on: PassedOn, actor: Actor) -> None:
    """The caller has locked the conversation."""
    row = PassedOnMessage.objects.create(
        conversation=conversation,
        message_id=message.pk,
        summary=plain_text(passed_on.summary),
        booking=passed_on.booking,
        danger=passed_on.danger,
    )
    if from_customers().filter(pk=row.pk).exists():
        # An event outlives an erasure, so it does not say what the danger was.
        about = {"reference": str(conversation.public_id), "booking": row.booking, "urgent": bool(row.danger)}
        emit("conversation.passed_on", conversation.pk, actor, message_id=message.pk, **about)


def mark_dealt_with(*, business_id: int, actor: Actor, conversation_id: UUID, up_to: int) -> None:
    """`up_to` is the last message that staff were shown. One that came after it goes on waiting."""
    actor.require_staff()
    with scope(business_id):
        conversation = find_conversation(conversation_id, lock=True)
        if waiting().filter(conversation=conversation, message_id__lte=up_to).update(dealt_with_at=timezone.now()):
            emit("conversation.dealt_with", conversation.pk, actor)
