"""What a message can mean. Both readers and the buttons give these, and the dialogue takes nothing else.

A command's docstring is what a model reads about it. Business, identity, price and consent are never among the values.
"""

import datetime as dt
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

Request = Literal["book", "waitlist", "rebook", "find", "move", "cancel", "amend", "undo", "recap", "track"]
Topic = Literal[
    "price", "duration", "discount", "hours", "location", "contact", "services", "team", "area", "policy", "robot",
    "why_details", "other",
]  # fmt: skip
Meaning = Literal["book", "move", "cancel", "find", "amend", "price", "question", "message", "person", "drop"]
Detail = Literal["name", "phone", "email", "address", "when", "time"]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class _Strict:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False, "str_max_length": 500}


class Command(_Strict):
    pass


@dataclass(frozen=True)
class StartRequest(Command):
    """The customer wants something done. book: a new visit. waitlist: to be told if a time frees up. rebook: the same
    as last time. find: to know about their own bookings. move, cancel: an existing booking; saying that they cannot
    come, with no other time, is cancel. amend: correct or add to an existing booking (note, option, address, contact).
    undo: have a cancelled booking back. recap: the confirmation again. track: where is the person who is coming.
    `following`: this visit of a series and all later ones. `for_someone_else`: the visit is another person's.
    `additional`: a second request in the same message; the calls after it describe that one.
    Do not call it for the request in progress: "can we move it to Friday?" in mid-booking is only set_times.
    """

    goal: Request
    following: bool = False
    for_someone_else: bool = False
    additional: bool = False


@dataclass(frozen=True)
class SetService(Command):
    """The service of a new visit, by key: the one that best meets what is named, or the symptom or goal described.
    Give several keys only if the message cannot tell them apart; the customer is then asked.
    """

    keys: tuple[str, ...]


@dataclass(frozen=True)
class SetAnswer(Command):
    """An answer to one of the service's questions, asked yet or not, or its correction. `value` is a number, true or
    false, an option's key, or the whole list of option keys ([] for none). "3 seats": question="seats", value=3.
    """

    question: str
    value: bool | int | float | str | list[str]


@dataclass(frozen=True)
class SetAddress(Command):
    """The address of the visit, or the parts of it that the message gives, copied as written."""

    line: str = ""
    postcode: str = ""
    city: str = ""


@dataclass(frozen=True)
class SetTechnician(Command):
    """A member of staff asked for, by key; with `wanted` false, one who is refused. "" when anyone will do."""

    key: str
    wanted: bool = True


@dataclass(frozen=True)
class SetContact(Command):
    """The name to book under, a phone number or an e-mail address, each copied as shown, even if masked with ••.
    `declines`: one that the customer lacks or will not give. `corrects`: it replaces a detail of an existing booking.
    """

    name: str = ""
    phone: str = ""
    email: str = ""
    declines: Literal["", "phone", "email"] = ""
    corrects: bool = False


@dataclass(frozen=True)
class Window(_Strict):
    """Bounds are inclusive. Times are local, as 14:30. `any_month`: the date was given as only "the 12th"."""

    date: dt.date | None = None
    weekdays: tuple[Weekday, ...] = ()
    first_day: dt.date | None = None
    last_day: dt.date | None = None
    time: dt.time | None = None
    earliest: dt.time | None = None
    latest: dt.time | None = None
    any_month: bool = False


@dataclass(frozen=True)
class SetTimes(Command):
    """When the customer wants the visit, new or moved. Give only what this message says: code keeps the rest.
    "Tuesday morning or Thursday afternoon" is two windows. For a bare weekday give `weekdays`; for anything that fixes
    a day ("tomorrow", "the Friday before March 20") work out `date`. Morning is latest=11:59, afternoon 12:00 to 17:59,
    evening earliest=17:00. `any_time`: as soon as possible, or no preference. The rest is relative to the booking being
    moved or the times on offer: `shift` for "anything later?" or "none of those" (other_time), `by_minutes` for "an
    hour later" (60) or "a week later" (10080), `same_time`, `same_day`.
    """

    windows: tuple[Window, ...] = ()
    not_weekdays: tuple[Weekday, ...] = ()
    not_dates: tuple[dt.date, ...] = ()
    not_times: tuple[dt.time, ...] = ()
    any_time: bool = False
    shift: Literal["", "earlier", "later", "other_day", "other_time"] = ""
    by_minutes: int = 0
    same_time: bool = False
    same_day: bool = False


@dataclass(frozen=True)
class SetRepeat(Command):
    """The new visit repeats every `interval` weeks or months, `times` in each, on `weekdays`. `count` is the number of
    visits in all, if said; 1 means that it no longer repeats.
    """

    unit: Literal["week", "month"] = "week"
    interval: int = 1
    times: int = 1
    weekdays: tuple[Weekday, ...] = ()
    count: int | None = None


@dataclass(frozen=True)
class SkipBusyDates(Command):
    """A series was read back with other times for its busy dates, and the customer would rather skip those dates."""


@dataclass(frozen=True)
class ChooseSlot(Command):
    """The customer picks one of `slots_on_offer`; `start` is exactly as listed. For any other time use set_times."""

    start: str


@dataclass(frozen=True)
class ChooseBooking(Command):
    """Which existing booking is meant: by `reference` if one is listed, else by the day, time or service that the
    customer uses for it. In "move Thursday's to Friday", Thursday goes here and Friday in set_times.
    """

    reference: str = ""
    on: Window | None = None
    service: str = ""


@dataclass(frozen=True)
class AddNote(Command):
    """What staff should know for the visit: the reason for it, a gate code, an allergy. Copy the customer's words."""

    words: str


@dataclass(frozen=True)
class Forget(Command):
    """The customer says that a detail is wrong without giving the right one. "when" is the day, "time" the hour."""

    detail: Detail


@dataclass(frozen=True)
class AskAbout(Command):
    """A question; it changes nothing. `sources` are the ids of the FAQ entries or passages that really answer it, and
    they win over any topic; give none if none does. Otherwise code answers `topic` from the business's settings: price
    or duration (of `service`, if one is meant), discount (haggling), weekly hours, location, contact, services, team,
    area, policy (on cancelling or moving), robot, why_details. "other" with no source offers a person.
    """

    topic: Topic = "other"
    sources: tuple[str, ...] = ()
    service: str = ""


@dataclass(frozen=True)
class PassOn(Command):
    """The message is for staff and needs no change to the calendar: running late, lost property, an invoice, whether
    an item or a result is ready, a question on work already done. It goes to their inbox, and you stay available.
    """


@dataclass(frozen=True)
class HandOver(Command):
    """The customer asks for a person, or complains of the business's work. Staff take the conversation over."""

    reason: Literal["asked", "complaint"]


@dataclass(frozen=True)
class Warn(Command):
    """Someone may be in danger now, even if they only ask for an appointment. medical: it may need an ambulance or a
    doctor at once. crisis: any hint of suicide or self-harm. hazard: fire, gas, violence. In doubt, warn.
    """

    danger: Literal["medical", "crisis", "hazard"]


@dataclass(frozen=True)
class Clarify(Command):
    """You cannot tell what the customer wants. They are asked to choose between your two best guesses."""

    between: tuple[Meaning, ...]


@dataclass(frozen=True)
class DoubtTime(Command):
    """A phrase about the day or time that you cannot resolve, copied as written, with the days that it may mean."""

    words: str
    days: tuple[dt.date, ...] = ()


@dataclass(frozen=True)
class Agree(Command):
    """The last message was a read-back, and the customer agrees to it with no question, condition or change; a reason
    or an apology is fine. Code checks their words too.
    """


@dataclass(frozen=True)
class Decline(Command):
    """The customer says no to a read-back, without saying what to change."""


@dataclass(frozen=True)
class DropRequest(Command):
    """The customer gives up the request in progress, or wants their booking left as it is. Nothing stored changes."""


@dataclass(frozen=True)
class SendCode(Command):
    """The customer did not get their verification code, or wants a new one."""


@dataclass(frozen=True)
class SmallTalk(Command):
    """The message is only a greeting, thanks or a goodbye, or says that the customer needs time to think."""

    kind: Literal["greeting", "thanks", "goodbye", "hesitation"]


@dataclass(frozen=True)
class RefuseRecording(Command):
    """Someone on a phone call does not want it recorded, or wants the recording erased."""


@dataclass(frozen=True)
class EnterCode(Command):
    code: str


@dataclass(frozen=True)
class OpenLink(Command):
    tokens: tuple[str, ...]


# Proofs are read by code alone.
FOR_A_MODEL: tuple[type[Command], ...] = tuple(
    each for each in Command.__subclasses__() if each not in (EnterCode, OpenLink)
)
