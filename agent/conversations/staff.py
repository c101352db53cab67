"""Hand-over: staff take a conversation, reply in it, and give it back."""

from uuid import UUID

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent.exchange import HandOver, HandOverReason, Reply
from agent.models import Conversation, Message
from bookings.actors import Actor
from bookings.errors import Invalid
from bookings.outbox import emit
from bookings.tenancy import scope

from .passed_on import waiting
from .records import MessageRecord, clean_text, find_conversation, store_reply


def mark_handed_off(conversation: Conversation, hand_over: HandOver, actor: Actor) -> None:
    """The caller has locked the row, and saves it."""
    conversation.handed_off_at, conversation.prompt_id = timezone.now(), None
    conversation.hand_over_reason, conversation.summary = hand_over.reason, hand_over.summary
    reference = str(conversation.public_id)
    emit("conversation.handed_off", conversation.pk, actor, reason=hand_over.reason, reference=reference)


def reply_as_staff(*, business_id: int, actor: Actor, conversation_id: UUID, text: str) -> MessageRecord:
    """Takes the conversation over, if the agent still had it, and answers whatever was passed on."""
    actor.require_staff()
    if not (text := clean_text(text)):
        raise Invalid({"text": _("Write a message.")})
    with scope(business_id):
        conversation = find_conversation(conversation_id, lock=True)
        if not conversation.handed_off:
            mark_handed_off(conversation, HandOver(HandOverReason.STAFF), actor)
        message = Message.objects.create(
            conversation=conversation, author=Message.Author.STAFF, text=text, user_id=actor.id
        )
        conversation.active_at = message.at
        conversation.save()
        waiting().filter(conversation=conversation).update(dealt_with_at=message.at)
        emit("conversation.staff_replied", conversation.pk, actor, message_id=message.pk)
        return MessageRecord(message.pk, message.author, message.text, message.at)


def hand_back(*, business_id: int, actor: Actor, conversation_id: UUID) -> None:
    """The agent keeps the details that it had. An earlier read-back is void, and will be written again."""
    actor.require_staff()
    with scope(business_id):
        conversation = find_conversation(conversation_id, lock=True)
        if not conversation.handed_off:
            return
        with translation.override(conversation.language):
            text = _("This is the automated assistant again. How can I help?")
        message = store_reply(conversation, Reply(text=text, language=conversation.language))
        conversation.handed_off_at, conversation.prompt_id, conversation.active_at = None, None, message.at
        conversation.save()
        emit("conversation.handed_back", conversation.pk, actor, message_id=message.pk)
