"""For channels that carry messages later than they are written, or say some things themselves. All need a scope."""

from django.utils import timezone

from agent.exchange import HandOver, HandOverReason, Reply
from agent.models import Conversation, Message
from bookings.actors import Actor, ActorKind, Channel

from .records import clean_text, find_conversation, store_reply
from .retention import look_tomorrow
from .staff import mark_handed_off
from .turns import receive


def open_conversation(channel: Channel, language: str, sender: str) -> Conversation:
    """With no greeting, since the channel has its own first words."""
    look_tomorrow()
    return Conversation.objects.create(channel=channel, language=language, sender=sender)


def receive_after(conversation: Conversation, seen_id: int | None, *, text: str, action: str, client_id: str) -> int:
    """Stores a message as a reply to `seen_id` and to nothing later. With an `action`, `text` is for the transcript."""
    said = {"action": action} if action else {"text": text}
    message_id = receive(conversation.business_id, conversation.public_id, client_id=client_id, **said)
    Message.objects.filter(pk=message_id).update(follows_id=seen_id, text=clean_text(text))
    return message_id


def settle_aside(conversation: Conversation, said: str, answer: str) -> None:
    """Records an exchange that the agent had no part in. An earlier read-back is void, and will be written again."""
    conversation = find_conversation(conversation.public_id, lock=True)
    Message.objects.create(conversation=conversation, author=Message.Author.CUSTOMER, text=said, answered=True)
    store_reply(conversation, Reply(text=answer, language=conversation.language))
    conversation.prompt_id, conversation.active_at = None, timezone.now()
    conversation.save(update_fields=["prompt_id", "active_at"])


def give_up_to_staff(conversation: Conversation, apology: str = "") -> None:
    """When the agent cannot go on."""
    conversation = find_conversation(conversation.public_id, lock=True)
    if conversation.handed_off:
        return
    if apology:
        store_reply(conversation, Reply(text=apology, language=conversation.language))
    customer = Actor(ActorKind.CUSTOMER, Channel(conversation.channel))
    mark_handed_off(conversation, HandOver(HandOverReason.NO_PROGRESS), customer)
    conversation.save()


def switch_language(conversation: Conversation, language: str) -> None:
    """Before the first turn. After it, the agent follows the customer's words."""
    conversation.language = language
    conversation.save(update_fields=["language"])
