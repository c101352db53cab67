"""What a read-back showed, and what the parts of a reply to it can amount to."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import IntFlag, StrEnum, auto
from typing import Literal

About = Literal["book", "move", "cancel", "amend", "restore"]


class Consent(StrEnum):
    YES = "yes"
    NO = "no"
    UNCLEAR = "unclear"


@dataclass(frozen=True, slots=True)
class Shown:
    """What a read-back said, in local time, and the names that it did not say."""

    today: date
    start: datetime | None = None
    former_start: datetime | None = None
    price: Decimal | None = None
    service: str = ""
    people: tuple[str, ...] = ()
    other_people: tuple[str, ...] = ()
    other_services: tuple[str, ...] = ()


class Sign(IntFlag):
    NONE = 0  # Courtesy.
    MILD = auto()  # "OK", "great": it may only acknowledge, or be sarcastic.
    FIRM = auto()  # "Yes".
    ORDER = auto()  # An instruction to do what was read back.
    WHEN = auto()  # The right day or time, repeated.
    THING = auto()  # The right person, service or price, repeated.
    REASON = auto()  # It speaks for the action.
    CLASH = auto()  # The customer is busy, and does not say when.
    STORY = auto()  # A plain statement that raises no objection.
    ASIDE = auto()  # Any other clause that raises none.
