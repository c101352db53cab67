"""What a turn has to tell the customer. `agent.replies` words each one."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, auto

from agent.language.when import When
from agent.understanding.commands import Topic
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Service
from bookings.scheduling.quotes import Quote

from .state import Draft, ReadBack


class Notice(Enum):
    """An outcome that needs no value."""

    GREETED = auto()
    THANKED = auto()
    TAKES_TIME = auto()
    LEFT_UNFINISHED = auto()
    FAREWELL = auto()
    NOT_UNDERSTOOD = auto()
    STALE_BUTTON = auto()
    WHICH_ONE = auto()
    BAD_PHONE = auto()
    BAD_EMAIL = auto()
    NO_ANSWER = auto()
    PERSON_ON_OFFER = auto()
    NO_DISCOUNT = auto()
    NOT_RECORDED = auto()
    ONE_AT_A_TIME = auto()
    TOO_MANY_REQUESTS = auto()
    NEXT_REQUEST = auto()
    DROPPED = auto()
    NOTHING_CHANGED = auto()
    BOOKING_STANDS = auto()
    TERMS_CHANGED = auto()
    SLOT_GONE = auto()
    SLOT_NO_LONGER_FITS = auto()
    NO_OTHER_TIME = auto()
    JOINING_WAITLIST = auto()
    WAITLIST_IS_FOR_NEW_VISITS = auto()
    FOR_EXISTING_CUSTOMERS = auto()
    CODE_SENT = auto()
    CODE_SENT_FOR_A_PHONE = auto()
    CODE_NOT_SENT = auto()
    NO_MORE_CODES = auto()
    RIGHT_CODE = auto()
    DEAD_LINK = auto()
    ALREADY_CANCELLED = auto()
    NOTHING_TO_UNDO = auto()
    TOO_LATE_TO_UNDO = auto()
    NONE_AS_DESCRIBED = auto()
    NO_EARLIER_VISIT = auto()
    RECAP_SENT = auto()
    NO_MORE_RECAPS = auto()
    SORRY_TO_HEAR = auto()
    SORRY_NOT_TO_HELP = auto()
    HANDED_OVER = auto()
    PASSED_ON = auto()
    SENDER_NOTED = auto()


@dataclass(frozen=True)
class Quoted:
    """The business's own words: a passage, a description, or the refusal of one of its rules."""

    text: str


@dataclass(frozen=True)
class OutsideArea:
    postcode: str


@dataclass(frozen=True)
class Practical:
    topic: Topic
    service: Service | None


@dataclass(frozen=True)
class PriceList:
    services: tuple[Service, ...]


@dataclass(frozen=True)
class PriceSoFar:
    service: Service
    draft: Draft
    quote: Quote


@dataclass(frozen=True)
class PriceAgreed:
    quote: Quote


@dataclass(frozen=True)
class Found:
    upcoming: tuple[BookingRecord, ...]
    last: BookingRecord | None = None


@dataclass(frozen=True)
class Whereabouts:
    """`visits_before` are those that the technician has yet to finish that day."""

    booking: BookingRecord
    visits_before: int


@dataclass(frozen=True)
class Link:
    booking: BookingRecord


@dataclass(frozen=True)
class Done:
    """`is_sent` is false when no message can reach the customer, who is then given their private link."""

    read_back: ReadBack
    booking: BookingRecord | None
    is_sent: bool = True


@dataclass(frozen=True)
class Warned:
    danger: str


@dataclass(frozen=True)
class TimeDoubted:
    words: str
    days: tuple[date, ...]


Outcome = (
    Notice | Quoted | OutsideArea | Practical | PriceList | PriceSoFar | PriceAgreed | Found | Whereabouts | Link
    | Done | Warned | TimeDoubted
)  # fmt: skip


@dataclass(frozen=True)
class Searched:
    """What was asked for, beside which the slots on offer are worded."""

    when: When
    fell_short: bool


@dataclass(frozen=True)
class Proposal:
    """What a read-back shows beyond its terms. `visits` are the starts that it books, moves or cancels."""

    quote: Quote | None = None
    booking: BookingRecord | None = None
    visits: tuple[datetime, ...] = ()
    held_back: bool = False
    overlaps: BookingRecord | None = None
    # The same terms were in the message just before, so one short question will do.
    is_repeated: bool = False
