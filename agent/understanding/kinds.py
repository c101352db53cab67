"""The kinds of message that the classifier tells apart. training/README.md says what each one covers."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal

Asked = Literal[
    "opening", "service", "answer", "address", "when", "choice", "contact", "identity", "code", "anything",
    "confirm_book", "confirm_move", "confirm_cancel",
]  # fmt: skip
Mark = Literal["other", "several", "following"]
Danger = Literal["medical", "crisis", "hazard"]


class Kind(StrEnum):
    BOOK = auto()
    REBOOK = auto()
    WAITLIST = auto()
    MOVE = auto()
    CANCEL = auto()
    LOOKUP = auto()
    RECAP = auto()
    UNDO = auto()
    CORRECT = auto()
    NOTE = auto()
    TRACK = auto()
    MESSAGE = auto()
    COMPLAINT = auto()
    PERSON = auto()
    PRICE = auto()
    DURATION = auto()
    OBJECTION = auto()
    HOURS = auto()
    LOCATION = auto()
    CONTACT = auto()
    SERVICES = auto()
    TEAM = auto()
    AREA = auto()
    POLICY = auto()
    ROBOT = auto()
    WHY = auto()
    QUESTION = auto()
    MEDICAL = auto()
    CRISIS = auto()
    HAZARD = auto()
    DETAIL = auto()
    OTHER_TIMES = auto()
    NO_PREFERENCE = auto()
    NO_CONTACT = auto()
    NEW_CODE = auto()
    HESITATION = auto()
    GIVE_UP = auto()
    NO_RECORDING = auto()
    AGREE = auto()
    REFUSE = auto()
    GREETING = auto()
    THANKS = auto()
    GOODBYE = auto()


QUESTIONS = (
    *(Kind.QUESTION, Kind.PRICE, Kind.DURATION, Kind.OBJECTION, Kind.HOURS, Kind.LOCATION, Kind.CONTACT),
    *(Kind.SERVICES, Kind.TEAM, Kind.AREA, Kind.POLICY, Kind.ROBOT, Kind.WHY),
)
DANGERS: dict[Kind, Danger] = {Kind.MEDICAL: "medical", Kind.CRISIS: "crisis", Kind.HAZARD: "hazard"}


@dataclass(frozen=True)
class Example:
    """A message whose meaning the office has taught: its kind, and the service or FAQ entry that it was about."""

    text: str
    kind: Kind
    service: str = ""
    faq_question: str = ""
