"""A message's buttons as numbers, for a phone."""

import re

from agent.exchange import Button
from agent.models import Message


def choices_of(message: Message | None) -> list[Button]:
    """None while a quantity is awaited, since "1" would then have two meanings."""
    if message is None:
        return []
    buttons = [Button(each["action"], each["label"]) for each in message.buttons]
    if message.expects.startswith("answer:") and not any(each.action.startswith("answer:") for each in buttons):
        return []
    return buttons


def chosen(choices: list[Button], text: str) -> Button | None:
    """Only for a bare number. Anything more is for the agent to read."""
    number = re.fullmatch(r"\s*([1-9][0-9]?)\s*[.)]?\s*", text)
    return choices[int(number[1]) - 1] if number and int(number[1]) <= len(choices) else None


def as_chosen(number: str, label: str) -> str:
    """For the transcript, where staff could make nothing of a bare number."""
    return f"{number} ({label})"


def unlisted(message: Message) -> dict[int, str]:
    """Labels by number, of the choices that the message's text does not number already."""
    lines = message.text.casefold().splitlines()
    labels = {number: choice.label for number, choice in enumerate(choices_of(message), 1)}
    return {number: label for number, label in labels.items() if f"{number}. {label}".casefold() not in lines}
