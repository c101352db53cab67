"""What a business offers, who does it, and on what terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from zoneinfo import ZoneInfo

from .hours import Week, public_holidays
from .measures import is_measured
from .recurrence import Frequency, Recurrence
from .texts import Text, localize
from .travel import Area

LARGEST_NUMBER = Decimal(1_000_000)


class QuestionType(StrEnum):
    NUMBER = "number"
    ONE_OF = "one_of"
    ANY_OF = "any_of"
    YES_NO = "yes_no"


class Audience(StrEnum):
    """Who may book a service."""

    ANYONE = "anyone"
    EXISTING_CUSTOMERS = "existing_customers"
    STAFF = "staff"


@dataclass(frozen=True, kw_only=True)
class Option:
    key: str
    name: Text
    synonyms: tuple[str, ...] = ()
    price: Decimal = Decimal(0)
    price_factor: Decimal = Decimal(1)
    minutes: int = 0
    minutes_factor: Decimal = Decimal(1)


@dataclass(frozen=True, kw_only=True)
class Question:
    key: str
    type: QuestionType
    ask: Text
    synonyms: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    min: Decimal | None = None
    max: Decimal | None = None
    whole: bool | None = None
    price_each: Decimal = Decimal(0)
    minutes_each: Decimal = Decimal(0)
    refusal: Text = ""
    options: tuple[Option, ...] = ()

    @property
    def bounds(self) -> tuple[Decimal, Decimal]:
        return self.min or Decimal(0), LARGEST_NUMBER if self.max is None else self.max

    @cached_property
    def is_counted(self) -> bool:
        """Seats are whole, and square metres need not be. Unless the business has said, its own words tell."""
        if self.whole is not None:
            return self.whole
        asked = [self.ask] if isinstance(self.ask, str) else list(self.ask.values())
        return not (any(bound % 1 for bound in self.bounds) or is_measured(self.units, asked))

    def option(self, key: object) -> Option | None:
        return next((option for option in self.options if option.key == key), None)

    def unit(self, language: str, quantity: Decimal | float) -> str:
        """`units` mixes languages, so take the one that the question itself uses in this language."""
        ask = localize(self.ask, language).casefold()
        asked = [unit for unit in self.units if unit.casefold() in ask] or self.units or [""]
        unit = next((plural for plural in asked if _is_plural_of(asked[0], plural)), asked[0])
        # Only a listed singular will do: "tapis" and "glass" have none to guess.
        return next((one for one in self.units if quantity == 1 and _is_plural_of(one, unit)), unit)


def _is_plural_of(singular: str, word: str) -> bool:
    return word.startswith(singular) and word.removeprefix(singular) in ("s", "x", "es")


@dataclass(frozen=True, kw_only=True)
class Service:
    key: str
    name: Text
    minutes: int
    price: Decimal
    description: Text = ""
    synonyms: tuple[str, ...] = ()
    buffer_minutes: int = 0
    grid_minutes: int | None = None
    tax_percent: Decimal | None = None
    crew: int = 1
    room: str = ""
    at_customer: bool = False
    audience: Audience = Audience.ANYONE
    arrival_window_minutes: int = 0
    questions: tuple[Question, ...] = ()
    # Archived questions, and those with archived options, in full: bookings still hold answers to them.
    former_questions: tuple[Question, ...] = field(default=(), compare=False, repr=False)
    archived: bool = False
    id: int = field(default=0, compare=False)

    def question(self, key: str) -> Question | None:
        return next((question for question in self.questions if question.key == key), None)


@dataclass(frozen=True, kw_only=True)
class Technician:
    key: str
    name: str
    services: frozenset[str]
    hours: Week
    home: str = ""
    email: str = ""
    archived: bool = False
    id: int = field(default=0, compare=False)


@dataclass(frozen=True, kw_only=True)
class Room:
    key: str
    name: Text
    kind: str
    archived: bool = False
    id: int = field(default=0, compare=False)


@dataclass(frozen=True, kw_only=True)
class Faq:
    question: Text
    answer: Text


@dataclass(frozen=True, kw_only=True)
class Policy:
    grid_minutes: int = 30
    notice_hours: int = 0
    horizon_days: int = 90
    cancel_hours: int = 0
    max_future_bookings: int = 50


@dataclass(frozen=True, kw_only=True)
class Catalogue:
    """A whole business but its calendar.

    `services`, `technicians` and `rooms` are those in use. The look-ups by key also find archived ones,
    which old bookings still name.
    """

    slug: str
    name: Text
    time_zone: str
    country: str
    currency: str
    language: str
    region: str = ""
    phone: str = ""
    email: str = ""
    address: str = ""
    technician_label: Text = ""
    public_holidays: bool = False
    tax_percent: Decimal = Decimal(0)
    policy: Policy = Policy()
    travel: Area = field(default_factory=Area)
    discounts: Mapping[Frequency, Decimal] = field(default_factory=dict)
    all_services: tuple[Service, ...] = ()
    all_technicians: tuple[Technician, ...] = ()
    all_rooms: tuple[Room, ...] = ()
    faq: tuple[Faq, ...] = ()
    id: int = field(default=0, compare=False)

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @cached_property
    def services(self) -> tuple[Service, ...]:
        return tuple(service for service in self.all_services if not service.archived)

    @cached_property
    def public_services(self) -> tuple[Service, ...]:
        return tuple(service for service in self.services if service.audience is not Audience.STAFF)

    @cached_property
    def technicians(self) -> tuple[Technician, ...]:
        return tuple(technician for technician in self.all_technicians if not technician.archived)

    @cached_property
    def rooms(self) -> tuple[Room, ...]:
        return tuple(room for room in self.all_rooms if not room.archived)

    @cached_property
    def service_by_key(self) -> Mapping[str, Service]:
        return {service.key: service for service in self.all_services}

    @cached_property
    def technician_by_key(self) -> Mapping[str, Technician]:
        return {technician.key: technician for technician in self.all_technicians}

    @cached_property
    def room_by_key(self) -> Mapping[str, Room]:
        return {room.key: room for room in self.all_rooms}

    @cached_property
    def service_by_id(self) -> Mapping[int, Service]:
        return {service.id: service for service in self.all_services}

    @cached_property
    def technician_by_id(self) -> Mapping[int, Technician]:
        return {technician.id: technician for technician in self.all_technicians}

    @cached_property
    def room_by_id(self) -> Mapping[int, Room]:
        return {room.id: room for room in self.all_rooms}

    def technicians_for(self, service: Service) -> list[Technician]:
        return [technician for technician in self.technicians if service.key in technician.services]

    def rooms_for(self, service: Service) -> list[Room]:
        return [room for room in self.rooms if service.room and room.kind == service.room]

    def grid_minutes(self, service: Service) -> int:
        return service.grid_minutes or self.policy.grid_minutes

    def discount_percent(self, recurrence: Recurrence | None) -> Decimal:
        frequency = recurrence.frequency if recurrence else None
        return self.discounts.get(frequency, Decimal(0)) if frequency else Decimal(0)

    def is_holiday(self, day: date) -> bool:
        return self.public_holidays and day in public_holidays(self.country, self.region, day.year)

    def local_date(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()
