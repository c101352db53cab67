"""Lays the dates of a series over a calendar."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from .calendar import Placement, Visit
from .hours import days_between, epoch
from .ranking import best_slots, place
from .refusals import Refused, Rule
from .slots import Search, check_start
from .wishes import Wish

# How far from its own date one visit of a series may be put.
LEEWAY = timedelta(days=6)


@dataclass(frozen=True)
class Occurrence:
    """One date: placed, skipped (no `start`), or clashing, with the nearest free time if there is one."""

    day: date
    start: datetime | None
    placement: Placement | None = None
    clash: Rule | None = None
    alternative: datetime | None = None


@dataclass(frozen=True)
class OwnTerms:
    """What one date does not share with the others: its length and place, its crew, and the rules that it is spared."""

    visit: Visit
    keep: Placement
    technician: str
    waived: frozenset[Rule]


def plan_series(
    search: Search,
    starts: Mapping[date, datetime | None],
    *,
    keep: Placement | None = None,
    own: Mapping[date, OwnTerms] | None = None,
    alternatives: bool = True,
) -> list[Occurrence]:
    """Keeps the same crew on as many dates as it can: the one in `keep`, or else whoever is free most often."""
    planning = _Planning(search, own or {})
    wanted = [start for start in starts.values() if start]
    planned = planning.lay(starts, keep or _best_crew(search, wanted))
    # Counting who is free on each date doubles the work, and matters only if the best crew had to be replaced.
    if keep is None and len({frozenset(each.placement.crew) for each in planned if each.placement}) > 1:
        planned = planning.lay(starts, _steadiest_crew(search, wanted))
    return planning.with_alternatives(planned) if alternatives else planned


class _Planning:
    def __init__(self, search: Search, own: Mapping[date, OwnTerms]) -> None:
        self.search, self.own = search, own
        self.calendar, self.keep = search.calendar, Placement(())

    def lay(self, starts: Mapping[date, datetime | None], keep: Placement) -> list[Occurrence]:
        self.calendar, self.keep = self.search.calendar, keep
        planned = []
        for day, start in starts.items():
            try:
                planned.append(Occurrence(day, start, self._take(day, start) if start else None))
            except Refused as refused:
                planned.append(Occurrence(day, start, clash=refused.rule))
        return planned

    def with_alternatives(self, planned: list[Occurrence]) -> list[Occurrence]:
        """After `lay`, so that an alternative collides neither with a later visit nor with another alternative."""
        for index, each in enumerate(planned):
            if each.clash and each.start and (other := nearest_start(self._asking(each.day), each.start, each.day)):
                self._take(each.day, other)
                planned[index] = replace(each, alternative=other)
        return planned

    def _asking(self, day: date) -> Search:
        if (terms := self.own.get(day)) is None:
            return replace(self.search, calendar=self.calendar)
        waived = {*self.search.waived, *terms.waived}
        return replace(
            self.search, calendar=self.calendar, visit=terms.visit, technician=terms.technician, waived=waived
        )

    def _take(self, day: date, start: datetime) -> Placement:
        search, keep = self._asking(day), self.keep
        if terms := self.own.get(day):
            keep = Placement((*terms.keep.crew, *keep.crew), terms.keep.room)
        keys, rooms = check_start(search, start)
        favoured = [key for key in dict.fromkeys((search.technician, *keep.crew)) if key in keys]
        if len(favoured) >= (size := search.visit.service.crew):
            # What `place` would give, without scoring those who cannot be chosen.
            placement = Placement(tuple(favoured[:size]), keep.room if keep.room in rooms else next(iter(rooms), ""))
        else:
            placement = place(search, start, keep=keep)
            # Whoever has stood in once does so again.
            self.keep = replace(self.keep, crew=(*self.keep.crew, *placement.crew))
        self.calendar = self.calendar.with_visit(epoch(start), search.visit, placement)
        return placement


def nearest_start(search: Search, start: datetime, day: date) -> datetime | None:
    """The free time closest to `start` on `day`, or failing that on the first day after it that has one."""
    around = start.astimezone(search.catalogue.zone).time()
    with suppress(Refused):
        for other_day in days_between(day, day + LEEWAY):
            for slot in best_slots(search, Wish(first_day=other_day, last_day=other_day, around=around), count=1):
                return slot.start
    return None


def _best_crew(search: Search, starts: list[datetime]) -> Placement:
    for start in starts:
        with suppress(Refused):
            return place(search, start)
    return Placement(())


def _steadiest_crew(search: Search, starts: list[datetime]) -> Placement:
    times_free: Counter[str] = Counter()
    for start in starts:
        with suppress(Refused):
            times_free.update(check_start(search, start)[0])
    best = _best_crew(search, starts)
    return replace(best, crew=tuple(sorted(times_free, key=lambda key: (-times_free[key], key not in best.crew))))
