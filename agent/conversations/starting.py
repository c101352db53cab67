from django.utils import translation

from agent.models import Conversation
from agent.replies.compose import greeting
from bookings.actors import Channel
from bookings.contacts import LANGUAGES
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .records import Started, store_reply, turn_record
from .retention import look_tomorrow


def start_conversation(
    catalogue: Catalogue, *, channel: Channel = Channel.CHAT, language: str = "", sender: str = "", source: str = ""
) -> Started:
    """`sender` is the E.164 number that the channel itself reports. On SMS and WhatsApp it proves who is writing."""
    language = language if language in LANGUAGES else catalogue.language
    with translation.override(language), scope(catalogue.id):
        conversation = Conversation.objects.create(channel=channel, language=language, sender=sender, source=source)
        message = store_reply(conversation, greeting(catalogue))
        Conversation.objects.filter(pk=conversation.pk).update(prompt_id=message.pk)
        look_tomorrow()
        return Started(conversation.public_id, conversation.token, turn_record(conversation, message))
