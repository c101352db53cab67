"""What already stands in a business's calendar, in epoch seconds: datetimes cost five times the sweep itself."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from .catalogue import Service
from .hours import Shift, Span
from .travel import Leg, Point


@dataclass(frozen=True)
class Visit:
    """What has to be fitted in. With no `place`, driving is ignored."""

    service: Service
    minutes: int
    place: Point | None = None

    @property
    def seconds(self) -> int:
        return self.minutes * 60

    @property
    def blocked_seconds(self) -> int:
        return (self.minutes + self.service.buffer_minutes) * 60


@dataclass(frozen=True)
class Agenda:
    """One technician's or room's blocked times, sorted and disjoint. `places` is empty when not loaded."""

    starts: Sequence[int] = ()
    ends: Sequence[int] = ()
    places: Sequence[Point | None] = ()

    def place(self, index: int) -> Point | None:
        return self.places[index] if 0 <= index < len(self.places) else None

    def with_visit(self, start: int, visit: Visit) -> "Agenda":
        at = bisect_left(self.starts, start)
        places = self.places or [None] * len(self.starts)
        return Agenda(
            [*self.starts[:at], start, *self.starts[at:]],
            [*self.ends[:at], start + visit.blocked_seconds, *self.ends[at:]],
            [*places[:at], visit.place, *places[at:]],
        )


NOTHING = Agenda()


@dataclass(frozen=True)
class Placement:
    """Who takes a visit, the lead first, and in which room."""

    crew: tuple[str, ...]
    room: str = ""


@dataclass(frozen=True, kw_only=True)
class Calendar:
    """Mappings are by technician or room key."""

    technicians: Mapping[str, Agenda] = field(default_factory=dict)
    rooms: Mapping[str, Agenda] = field(default_factory=dict)
    time_off: Mapping[str, Sequence[Span]] = field(default_factory=dict)
    closures: Sequence[Span] = ()
    extra_hours: Mapping[str, Sequence[tuple[date, Shift]]] = field(default_factory=dict)
    routed: Mapping[Leg, int] = field(default_factory=dict)

    def technician(self, key: str) -> Agenda:
        return self.technicians.get(key, NOTHING)

    def room(self, key: str) -> Agenda:
        return self.rooms.get(key, NOTHING)

    def with_visit(self, start: int, visit: Visit, placement: Placement) -> Self:
        crew = {key: self.technician(key).with_visit(start, visit) for key in placement.crew}
        room = {placement.room: self.room(placement.room).with_visit(start, visit)} if placement.room else {}
        return replace(self, technicians={**self.technicians, **crew}, rooms={**self.rooms, **room})
