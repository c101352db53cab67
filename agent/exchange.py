"""What goes into a turn and what comes out, on any channel."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from bookings.actors import Channel


@dataclass(frozen=True, kw_only=True)
class Incoming:
    """One message, with what the entrance knows about it. Nothing here can be set by a reader.

    `visitor` is the secret under which slots are held. `sender` is the number that an SMS or a call came from.
    `in_turn` is false when the message arrived before the agent's latest one was sent, or staff have spoken since.
    """

    text: str = ""
    action: str = ""
    language: str = ""
    channel: Channel = Channel.CHAT
    visitor: str = "visitor"
    sender: str = ""
    in_turn: bool = True


@dataclass(frozen=True)
class Button:
    action: str
    label: str
    start: datetime | None = None


class HandOverReason(StrEnum):
    ASKED = "asked"
    COMPLAINT = "complaint"
    NO_PROGRESS = "no_progress"
    TOO_LONG = "too_long"
    STAFF = "staff"


@dataclass(frozen=True)
class HandOver:
    reason: HandOverReason
    summary: str = ""


@dataclass(frozen=True)
class PassedOn:
    """A message for staff. `booking` is the reference of the proved booking that it is about, if any."""

    summary: str
    booking: str = ""
    danger: str = ""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`booking` is the reference of a booking that this turn made or changed."""

    text: str
    language: str
    expects: str = "anything"
    buttons: tuple[Button, ...] = ()
    booking: str = ""
    hand_over: HandOver | None = None
    passed_on: PassedOn | None = None


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = field(default="", compare=False)


@dataclass(frozen=True, kw_only=True)
class Step:
    """A command and its outcome. `refusal` is the guard's stable code, and `result` the sentence for a model."""

    call: ToolCall
    result: str
    refusal: str = ""
    planner: str = ""
    round: int = 0
    milliseconds: float = 0


class Route(StrEnum):
    RULES = "rules"
    MODEL = "model"
    FALLBACK = "fallback"


@dataclass(kw_only=True)
class Trace:
    """How a turn went. It holds the customer's words: mask it before storing it. The model's reader fills its share."""

    route: Route = Route.RULES
    fallback_cause: str = ""
    steps: list[Step] = field(default_factory=list)
    prompts: list[Any] = field(default_factory=list)
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    milliseconds: float = 0

    @property
    def refusals(self) -> list[Step]:
        return [step for step in self.steps if step.refusal]
