"""What each side of a call says, apart from how Twilio writes it."""

from dataclasses import dataclass
from enum import StrEnum


class Then(StrEnum):
    """What follows the words."""

    LISTEN = "listen"
    LISTEN_FOR_DIGITS = "listen_for_digits"
    WAIT = "wait"
    TRANSFER = "transfer"
    TAKE_MESSAGE = "take_message"
    HANG_UP = "hang_up"


@dataclass(frozen=True, kw_only=True)
class Speech:
    """`aside` is in the other language. `step` numbers it within its call."""

    text: str
    language: str
    then: Then = Then.LISTEN
    aside: str = ""
    transfer_to: str = ""
    starts_recording: bool = False
    stops_recording: bool = False
    step: int = 0


@dataclass(frozen=True, kw_only=True)
class Heard:
    """All empty is silence. `confidence` is None when the recogniser gives none. `picked_up` follows a transfer."""

    words: str = ""
    confidence: float | None = None
    keys: str = ""
    picked_up: bool = False


def other_language(language: str) -> str:
    return "en" if language == "fr" else "fr"
