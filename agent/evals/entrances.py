"""How a scenario's customer reaches the agent. On a phone, the reply that is judged is the one sent or spoken."""

from collections.abc import Callable
from dataclasses import replace

from agent.channels import simulation
from agent.channels.calls.speech import Heard
from agent.channels.texts.relaying import as_text
from agent.conversations import TurnRecord, start_conversation, take_turn, transcript
from agent.language.contacts import read_phone
from bookings.actors import Channel
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .scenarios import Scenario

CHANNELS = (Channel.CHAT, Channel.SMS, Channel.WHATSAPP, Channel.CALL)
_ANY_NUMBER = "+12025550142"
_DIGITS = {
    "en": ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
    "fr": ("zéro", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf"),
}

Say = Callable[[str], TurnRecord]


def connect(channel: Channel, scenario: Scenario, catalogue: Catalogue) -> Say:
    if channel is Channel.CHAT:
        sender = scenario.given[0].phone if scenario.given and scenario.proof == "sender" else ""
        channel = Channel.SMS if sender else channel
        conversation = start_conversation(catalogue, channel=channel, language=scenario.language, sender=sender)
        return lambda text: take_turn(catalogue.id, conversation.id, text=text)
    return _by_call(scenario, catalogue) if channel is Channel.CALL else _by_text(channel, scenario, catalogue)


def _by_text(channel: Channel, scenario: Scenario, catalogue: Catalogue) -> Say:
    """From the customer's own phone, so the agent has no need to ask for its number."""
    is_known = scenario.given and scenario.proof != "none"
    sender = scenario.given[0].phone if is_known else scenario.expect.phone or _ANY_NUMBER
    conversation_id = simulation.start(catalogue, channel, sender, scenario.language).conversation.public_id

    def say(text: str) -> TurnRecord:
        simulation.text(catalogue, conversation_id, text)
        with scope(catalogue.id):
            thread = simulation.find(conversation_id)
            sent = as_text(thread.conversation.messages.get(pk=thread.shown_id or 0), is_first=False)
        return replace(transcript(catalogue.id, conversation_id).current, reply=sent)

    return say


def _by_call(scenario: Scenario, catalogue: Catalogue) -> Say:
    """From a withheld number, so the caller has to dictate one."""
    conversation_id = simulation.start(catalogue, Channel.CALL, "", scenario.language).conversation.public_id
    language = scenario.language

    def say(text: str) -> TurnRecord:
        nonlocal language
        heard = Heard(words=_dictated(text, language, catalogue.country), confidence=1)
        speech = simulation.say(catalogue, conversation_id, heard)
        language = "fr" if speech.language == "fr" else "en"
        return replace(transcript(catalogue.id, conversation_id).current, reply=speech.text)

    return say


def _dictated(text: str, language: str, country: str) -> str:
    if (phone := read_phone(text, country=country)) is None:
        return text
    start, end = phone.span
    words = (
        "plus" if mark == "+" else _DIGITS[language][int(mark)] for mark in text[start:end] if mark in "+0123456789"
    )
    return f"{text[:start]}{' '.join(words)}{text[end:]}"
