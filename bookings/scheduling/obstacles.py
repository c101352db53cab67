"""What stops a visit that is already booked from happening as planned."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from .calendar import Calendar
from .catalogue import Catalogue, Technician
from .hours import Span, instant
from .slots import working_spans
from .travel import Point, Roads

_NO_DRIVE_IS_LONGER = 12 * 3600


class Reason(StrEnum):
    """The gravest first."""

    ARCHIVED = "archived"
    CLOSURE = "closure"
    TIME_OFF = "time_off"
    SKILLS = "skills"
    TIME_ZONE = "time_zone"
    HOLIDAY = "holiday"
    HOURS = "hours"
    ROOM = "room"
    TRAVEL = "travel"


@dataclass(frozen=True)
class Obstacle:
    """`resource` is the key of the technician or room concerned.

    `cause` tells it from any other obstacle of the visit, so that staff can accept this one and still hear of the next.
    `instead` is the start that the visit should have, and `after` the booking that it cannot be reached from.
    """

    reason: Reason
    cause: str
    resource: str = ""
    instead: int = 0
    after: int = 0


class Stop(NamedTuple):
    """One technician's or room's part in a booking.

    A visit that `is_due` is confirmed, not begun and not over. Any other has no `service` and no `end` here.
    """

    booking: int
    technician: int | None
    room: int | None
    service: int
    end: int
    start: int
    blocked_until: int
    is_due: bool
    lat: float | None
    lon: float | None

    @property
    def place(self) -> Point | None:
        return None if self.lat is None or self.lon is None else Point(self.lat, self.lon)


_Found = Iterator[tuple[int, Obstacle]]


def find_obstacles(catalogue: Catalogue, calendar: Calendar, roads: Roads, stops: Sequence[Stop]) -> _Found:
    """Each with its booking's id. `stops` are in order of time, and `calendar` gives absences and extra hours."""
    due = [stop for stop in stops if stop.is_due]
    if not due:
        return
    rounds = defaultdict(list)
    for stop in stops:
        if stop.technician:
            rounds[stop.technician].append(stop)
    hours = _Hours(catalogue, calendar, *(catalogue.local_date(instant(due[at].start)) for at in (0, -1)))
    for technician_id, own in rounds.items():
        # A technician newer than this catalogue is not looked at.
        if technician := catalogue.technician_by_id.get(technician_id):
            visits = [stop for stop in own if stop.is_due]
            yield from _unfit(catalogue, technician, visits)
            yield from _absent(calendar, technician, visits)
            yield from hours.outside(technician, visits)
            yield from _out_of_reach(roads, technician, own)
    yield from _roomless(catalogue, due)


def _unfit(catalogue: Catalogue, technician: Technician, visits: list[Stop]) -> _Found:
    if technician.archived:
        gone = Obstacle(Reason.ARCHIVED, f"archived:{technician.id}", technician.key)
        yield from ((visit.booking, gone) for visit in visits)
        return
    # Nobody keeps the skill for an archived service, whose bookings stand all the same.
    beyond = {service.id for service in catalogue.services if service.key not in technician.services}
    unskilled = Obstacle(Reason.SKILLS, f"skills:{technician.id}", technician.key)
    yield from ((visit.booking, unskilled) for visit in visits if visit.service in beyond)


def _absent(calendar: Calendar, technician: Technician, visits: list[Stop]) -> _Found:
    # One technician's visits never overlap, so their ends are in order too.
    ends = [visit.end for visit in visits]
    own = calendar.time_off.get(technician.key, ())
    for reason, absences, key in ((Reason.CLOSURE, calendar.closures, ""), (Reason.TIME_OFF, own, technician.key)):
        for absence in absences:
            cause = f"{reason}:{technician.id if key else 0}:{absence.start}:{absence.end}"
            at = bisect_right(ends, absence.start)
            while at < len(visits) and visits[at].start < absence.end:
                yield visits[at].booking, Obstacle(reason, cause, key)
                at += 1


class _Hours:
    def __init__(self, catalogue: Catalogue, calendar: Calendar, first: date, last: date) -> None:
        self.catalogue, self.calendar, self.first, self.last = catalogue, calendar, first, last
        self._spans: dict[object, list[Span]] = {}

    def outside(self, technician: Technician, visits: list[Stop]) -> _Found:
        if not visits or technician.archived:
            return
        if outside := _outside(self._working(technician, holidays=self.catalogue.public_holidays), visits):
            anyway = set(_outside(self._working(technician, holidays=False), outside))
            for visit in outside:
                reason = Reason.HOURS if visit in anyway else Reason.HOLIDAY
                yield visit.booking, Obstacle(reason, f"hours:{technician.id}", technician.key)

    def _working(self, technician: Technician, *, holidays: bool) -> list[Span]:
        """Most teams have few distinct weeks."""
        key = holidays, technician.key if technician.key in self.calendar.extra_hours else technician.hours
        if key not in self._spans:
            catalogue = replace(self.catalogue, public_holidays=holidays)
            self._spans[key] = merged(working_spans(catalogue, self.calendar, technician, self.first, self.last))
        return self._spans[key]


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined


def _outside(spans: list[Span], visits: Iterable[Stop]) -> list[Stop]:
    opens, closes = [span.start for span in spans], [0, *(span.end for span in spans)]
    return [visit for visit in visits if visit.end > closes[bisect_right(opens, visit.start)]]


def _out_of_reach(roads: Roads, technician: Technician, stops: list[Stop]) -> _Found:
    for before, after in pairwise(stops):
        driven = after.is_due and after.lat is not None and after.start - before.blocked_until < _NO_DRIVE_IS_LONGER
        if driven and before.blocked_until + 60 * roads.minutes(before.place, after.place) > after.start:
            cause = f"travel:{technician.id}:{before.booking}:{after.booking}"
            yield after.booking, Obstacle(Reason.TRAVEL, cause, technician.key, after=before.booking)


def _roomless(catalogue: Catalogue, due: list[Stop]) -> _Found:
    kinds = {service.id: service.room for service in catalogue.services if service.room}
    housed = set()
    for stop in due:
        if stop.room:
            housed.add(stop.booking)
            room = catalogue.room_by_id.get(stop.room)
            if room and (room.archived or room.kind != kinds.get(stop.service, room.kind)):
                yield stop.booking, Obstacle(Reason.ROOM, f"room:{room.id}", room.key)
    for booking in {stop.booking for stop in due if stop.service in kinds} - housed:
        yield booking, Obstacle(Reason.ROOM, "room:0")
