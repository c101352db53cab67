"""Which starts are free. Listing and checking share every rule, so a listed slot books and no other does."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count

from .calendar import Agenda, Calendar, Visit
from .catalogue import Catalogue, Technician
from .hours import ONE_DAY, Span, Week, days_between, epoch, instant, local_days
from .refusals import Refused, Rule
from .travel import Roads

FOREVER = 2**62


@dataclass(frozen=True)
class Slot:
    start: datetime
    end: datetime
    technicians: tuple[str, ...]


@dataclass(frozen=True)
class Search:
    """One visit looking for its place. `technician` must be in the crew; `waived` are staff's overrides."""

    catalogue: Catalogue
    calendar: Calendar
    visit: Visit
    now: datetime
    technician: str = ""
    waived: Collection[Rule] = ()

    @property
    def roads(self) -> Roads:
        return self.catalogue.travel.roads(self.calendar.routed)

    @property
    def earliest_start(self) -> int:
        if Rule.NOTICE in self.waived:
            return -FOREVER
        return math.ceil(self.now.timestamp()) + self.catalogue.policy.notice_hours * 3600

    @property
    def last_day(self) -> date:
        if Rule.HORIZON in self.waived:
            return date.max
        return self.catalogue.local_date(self.now) + timedelta(days=self.catalogue.policy.horizon_days)

    def skilled(self) -> list[Technician]:
        technicians = self.catalogue.technicians_for(self.visit.service)
        if self.technician and all(technician.key != self.technician for technician in technicians):
            raise Refused(Rule.SKILLS)
        if self.technician and self.visit.service.crew == 1:
            return [self.catalogue.technician_by_key[self.technician]]
        return technicians

    def is_crew(self, keys: Collection[str]) -> bool:
        return len(keys) >= self.visit.service.crew and (not self.technician or self.technician in keys)


def list_slots(search: Search, first: date, last: date) -> list[Slot]:
    """Every free start on those local days, both included."""
    seconds = search.visit.seconds
    return [
        Slot(instant(start), instant(start + seconds), tuple(keys))
        for start, keys in free_starts(search, first, last).items()
    ]


def free_starts(search: Search, first: date, last: date) -> dict[int, list[str]]:
    """Who is free at each start, in order of time."""
    technicians = search.skilled()
    last = min(last, search.last_day)
    if last < first:
        return {}
    roads = None if Rule.TRAVEL in search.waived else search.roads
    free: dict[int, list[str]] = defaultdict(list)
    for key, starts in _working_starts(search, technicians, first, last):
        starts = _outside(search.calendar.time_off.get(key, ()), starts, search.visit)
        for start in _fitting(search.calendar.technician(key), starts, search.visit, roads):
            free[start].append(key)
    staffed = sorted(start for start, keys in free.items() if search.is_crew(keys))
    if search.visit.service.room:
        staffed = sorted({start for _, starts in _rooms(search, staffed) for start in starts})
    return {start: free[start] for start in staffed}


def check_start(search: Search, start: datetime) -> tuple[list[str], list[str]]:
    """The technicians and the rooms that are free at `start`, or the first rule that leaves too few."""
    technicians = search.skilled()
    if not search.is_crew([technician.key for technician in technicians]):
        raise Refused(Rule.SKILLS)
    at, day = epoch(start), search.catalogue.local_date(start)
    if at < search.earliest_start:
        raise Refused(Rule.NOTICE)
    if day > search.last_day:
        raise Refused(Rule.HORIZON)

    keys = _at_work(search, technicians, start)
    calendar, visit = search.calendar, search.visit
    if Rule.HOURS not in search.waived:
        present = (key for key in keys if _outside(calendar.time_off.get(key, ()), [at], visit))
        keys = _enough(search, Rule.TIME_OFF, present)
    keys = _enough(search, Rule.OVERLAP, (key for key in keys if _fitting(calendar.technician(key), [at], visit)))
    if Rule.TRAVEL not in search.waived:
        in_reach = (key for key in keys if _fitting(calendar.technician(key), [at], visit, search.roads))
        keys = _enough(search, Rule.TRAVEL, in_reach)

    rooms = [key for key, starts in _rooms(search, [at]) if starts]
    if visit.service.room and not rooms:
        raise Refused(Rule.ROOM)
    return keys, rooms


def working_spans(
    catalogue: Catalogue, calendar: Calendar, technician: Technician, first: date, last: date
) -> list[Span]:
    """The technician's working intervals that touch those days. Extra hours stand on a public holiday too."""
    # A shift that began the evening before may run into the first day.
    days = list(days_between(first - ONE_DAY, last))
    shifts = [
        (day, shift) for day in days if not catalogue.is_holiday(day) for shift in technician.hours[day.weekday()]
    ]
    shifts += [(day, shift) for day, shift in calendar.extra_hours.get(technician.key, ()) if day in days]
    return sorted(shift.on(day, catalogue.zone) for day, shift in shifts)


def _enough(search: Search, rule: Rule, remaining: Iterable[str]) -> list[str]:
    keys = list(remaining)
    if not search.is_crew(keys):
        raise Refused(rule)
    return keys


def _at_work(search: Search, technicians: list[Technician], start: datetime) -> list[str]:
    at, day = epoch(start), search.catalogue.local_date(start)
    if Rule.HOURS not in search.waived:
        if not _outside(search.calendar.closures, [at], search.visit):
            raise Refused(Rule.HOURS)
        # A grid of one minute asks only whether the visit lies inside a working interval.
        inside = _starting_at(search, technicians, at - at % 60, day, grid_minutes=1)
        keys = _enough(search, Rule.HOURS, inside)
        if Rule.GRID not in search.waived:
            grid_minutes = search.catalogue.grid_minutes(search.visit.service)
            keys = _enough(search, Rule.GRID, _starting_at(search, technicians, at, day, grid_minutes))
    else:
        keys = [technician.key for technician in technicians]
    if start.second or start.microsecond:
        raise Refused(Rule.GRID)
    return keys


def _starting_at(search: Search, technicians: list[Technician], at: int, day: date, grid_minutes: int) -> list[str]:
    keys = []
    for spans, alike in _by_hours(search, technicians, day, day):
        if any(at in _grid(span, search.visit, grid_minutes) for span in spans):
            keys += alike
    return keys


def _working_starts(
    search: Search, technicians: list[Technician], first: date, last: date
) -> list[tuple[str, list[int]]]:
    window = local_days(first, last, search.catalogue.zone)
    earliest = max(window.start, search.earliest_start)
    grid_minutes = search.catalogue.grid_minutes(search.visit.service)
    starts_by_key: dict[str, list[int]] = {}
    for spans, alike in _by_hours(search, technicians, first, last):
        # A set, since extra hours or a clock change can make two intervals overlap.
        starts = sorted({start for span in spans for start in _grid(span, search.visit, grid_minutes)})
        starts = starts[bisect_left(starts, earliest) : bisect_left(starts, window.end)]
        starts_by_key |= dict.fromkeys(alike, _outside(search.calendar.closures, starts, search.visit))
    return [(technician.key, starts_by_key[technician.key]) for technician in technicians]


def _by_hours(
    search: Search, technicians: list[Technician], first: date, last: date
) -> Iterator[tuple[list[Span], list[str]]]:
    """Working intervals, with the technicians who share them: most teams have few distinct weeks."""
    groups: dict[Week | str, list[Technician]] = {}
    for technician in technicians:
        has_own_hours = technician.key in search.calendar.extra_hours
        groups.setdefault(technician.key if has_own_hours else technician.hours, []).append(technician)
    for group in groups.values():
        spans = working_spans(search.catalogue, search.calendar, group[0], first, last)
        yield spans, [technician.key for technician in group]


def _grid(span: Span, visit: Visit, grid_minutes: int) -> range:
    return range(span.start, span.end - visit.seconds + 1, grid_minutes * 60)


def _outside(absences: Sequence[Span], starts: list[int], visit: Visit) -> list[int]:
    """The starts whose visit avoids every absence. As at closing time, the buffer may run into one."""
    for absence in absences:
        starts = (
            starts[: bisect_right(starts, absence.start - visit.seconds)] + starts[bisect_left(starts, absence.end) :]
        )
    return starts


def _fitting(agenda: Agenda, starts: list[int], visit: Visit, roads: Roads | None = None) -> list[int]:
    """The starts whose blocked time, and with `roads` the drive on each side, fit a gap of the agenda."""
    blocked, place = visit.blocked_seconds, visit.place
    fitting: list[int] = []
    if not starts:
        return fitting
    # Gap n lies before block n. Only those from the first start to the last can matter.
    first, last = bisect_right(agenda.ends, starts[0]), bisect_right(agenda.ends, starts[-1])
    openings = [agenda.ends[first - 1] if first else -FOREVER, *agenda.ends[first:last]]
    closings = [*agenda.starts[first : last + 1], FOREVER]
    gaps = [
        (index, opens, closes - blocked)
        for index, opens, closes in zip(count(first), openings, closings, strict=False)
        if closes - opens >= blocked
    ]
    for index, earliest, latest in gaps:
        if roads and place:
            earliest += 60 * roads.minutes(agenda.place(index - 1), place)
            latest -= 60 * roads.minutes(place, agenda.place(index))
        fitting += starts[bisect_left(starts, earliest) : bisect_right(starts, latest)]
    return fitting


def _rooms(search: Search, starts: list[int]) -> Iterator[tuple[str, list[int]]]:
    for room in search.catalogue.rooms_for(search.visit.service):
        yield room.key, _fitting(search.calendar.room(room.key), starts, search.visit)
