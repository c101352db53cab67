"""Bookings as plain data: what actions and queries return, and what entrances render."""

from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from django.utils.translation import gettext as _

from .actors import Actor
from .amendments import Details
from .contacts import Contact, PostalAddress
from .errors import NotBookable
from .orders import check_cut_off, is_past_cut_off
from .scheduling.answers import Answers
from .scheduling.calendar import Placement, Visit
from .scheduling.catalogue import Catalogue
from .scheduling.quotes import Quote
from .scheduling.recurrence import Recurrence
from .scheduling.series import Occurrence
from .scheduling.texts import Text
from .scheduling.travel import Point
from .scheduling.wishes import Wish


@dataclass(frozen=True, kw_only=True)
class BookingRecord:
    """`service`, `crew` and `room` are keys, and `series` a reference. `end` leaves out the buffer."""

    id: int
    reference: str
    token: str
    status: str
    service: str
    service_name: Text
    crew: tuple[str, ...]
    start: datetime
    quote: Quote
    answers: Answers
    contact: Contact
    room: str = ""
    buffer_minutes: int = 0
    arrival_window_minutes: int = 0
    address: PostalAddress | None = None
    place: Point | None = None
    notes: str = ""
    sequence: int = 0
    late: bool = False
    series: str = ""
    occurrence: date | None = None
    on_the_way_at: datetime | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    updated_at: datetime | None = None

    @property
    def technician(self) -> str:
        return self.crew[0]

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.quote.minutes)

    @property
    def price(self) -> Decimal:
        return self.quote.price

    @property
    def placement(self) -> Placement:
        return Placement(self.crew, self.room)

    @property
    def details(self) -> Details:
        return Details(**{each.name: getattr(self, each.name) for each in fields(Details)})

    def with_details(self, details: Details) -> "BookingRecord":
        return replace(self, **vars(details))

    def visit(self, catalogue: Catalogue, minutes: int | None = None) -> Visit:
        """The visit as it was agreed, whatever has become of the service's buffer and crew since."""
        service = catalogue.service_by_key[self.service]
        agreed = replace(service, buffer_minutes=self.buffer_minutes, crew=len(self.crew))
        return Visit(agreed, minutes or self.quote.minutes, self.place)

    def check_movable(self, catalogue: Catalogue, actor: Actor, now: datetime) -> None:
        if self.status == "cancelled":
            raise NotBookable(_("This booking is cancelled. Make a new one."), reason="cancelled")
        self._check_not_over()
        check_cut_off(catalogue, self.start, now, actor)

    def check_amendable(self, catalogue: Catalogue, actor: Actor, now: datetime, *, work: bool) -> None:
        """`work` is for the answers and the address. Staff can correct a visit that is over."""
        if self.status == "cancelled":
            raise NotBookable(_("This booking is cancelled. Make a new one."), reason="cancelled")
        if actor.is_staff:
            return
        self._check_not_over()
        if now >= self.end:
            raise NotBookable(_("This visit is over and cannot be changed."), reason="finished")
        if work and (self.started_at or is_past_cut_off(catalogue, self.start, now)):
            message = _("It is too close to the visit to change its answers or its address. Please contact us.")
            raise NotBookable(message, reason="cut_off")

    def check_cancellable(self, actor: Actor, now: datetime) -> None:
        self._check_not_over()
        if not actor.is_staff and (self.started_at or now >= self.end):
            raise NotBookable(_("This visit has already begun."), reason="cut_off")

    def cancels_late(self, catalogue: Catalogue, actor: Actor, now: datetime) -> bool:
        return not actor.is_staff and is_past_cut_off(catalogue, self.start, now)

    def _check_not_over(self) -> None:
        if self.status in ("completed", "no_show"):
            raise NotBookable(_("This visit is over and cannot be changed."), reason="finished")


@dataclass(frozen=True)
class HoldRecord:
    start: datetime
    end: datetime
    expires_at: datetime
    crew: tuple[str, ...]
    quote: Quote


@dataclass(frozen=True)
class SeriesPreview:
    """`quote` is each visit's. An open-ended series shows the dates that would be booked now.

    With `awaiting`, these are only the first dates, and the rest would wait as in `SeriesRecord`.
    """

    quote: Quote
    occurrences: tuple[Occurrence, ...]
    awaiting: bool = False

    @property
    def clashes(self) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if occurrence.clash]


@dataclass(frozen=True)
class Gap:
    """A date of a series with no visit. `rule` is what stopped it, and is empty if it was skipped by choice."""

    day: date
    rule: str
    settled: bool


@dataclass(frozen=True, kw_only=True)
class SeriesRecord:
    """`bookings` are in order of time, cancelled ones included. The rule is in the business's time zone of today.

    `agreed_time` is set when a change of that zone has made the visits stand at another hour than was agreed.
    With `awaiting`, the rest is booked once the office agrees or a visit has taken place: `awaited` counts those dates,
    unless the series has no end.
    """

    id: int
    reference: str
    token: str
    service: str
    service_name: Text
    technician: str
    recurrence: Recurrence
    first_day: date
    wall_time: time
    quote: Quote
    contact: Contact
    address: PostalAddress | None
    sequence: int
    ended: bool
    bookings: tuple[BookingRecord, ...]
    gaps: tuple[Gap, ...]
    notes: str = ""
    answers: Answers = field(default_factory=dict)
    place: Point | None = None
    agreed_time: time | None = None
    awaiting: bool = False
    awaited: int = 0

    @property
    def visits(self) -> int:
        """Those that are booked or have been, so neither skipped nor cancelled."""
        return sum(booking.status != "cancelled" for booking in self.bookings)

    @property
    def details(self) -> Details:
        return Details(**{each.name: getattr(self, each.name) for each in fields(Details)})

    def leads_on(self, booking: BookingRecord) -> bool:
        """Whether "this and the following" can be moved from that visit."""
        return not self.ended and booking.occurrence is not None and booking.occurrence >= self.rule_from

    @property
    def rule_from(self) -> date:
        # A change of time zone can put `first_day` a day after the date that the first visit stands for.
        return self.first_day - timedelta(days=self.agreed_time is not None)


@dataclass(frozen=True)
class Offer:
    start: datetime
    price: Decimal
    expires_at: datetime


@dataclass(frozen=True, kw_only=True)
class WaitlistRecord:
    """`offer` is set only while it can be accepted, and `booking` is a reference."""

    id: int
    reference: str
    token: str
    status: str
    service: str
    technician: str
    wish: Wish
    contact: Contact
    offer: Offer | None
    booking: str
