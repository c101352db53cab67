"""Lays the dates of a series over a calendar."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from .calendar import Placement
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


def plan_series(
    search: Search, starts: Mapping[date, datetime | None], *, keep: Placement | None = None
) -> list[Occurrence]:
    """Keeps the same crew on as many dates as it can: the one in `keep`, or else whoever is free most often."""
    keep = keep or _steadiest_crew(search, [start for start in starts.values() if start])
    planned = []
    for day, start in starts.items():
        occurrence = Occurrence(day, start)
        if start:
            try:
                placement = place(search, start, keep=keep)
            except Refused as refused:
                occurrence = replace(occurrence, clash=refused.rule)
            else:
                occurrence, search = replace(occurrence, placement=placement), taking(search, start, placement)
        planned.append(occurrence)

    # A second pass, so that an alternative collides neither with a later visit nor with another alternative.
    for index, occurrence in enumerate(planned):
        if occurrence.clash and occurrence.start and (other := nearest_start(search, occurrence.start, occurrence.day)):
            planned[index] = replace(occurrence, alternative=other)
            search = taking(search, other, place(search, other, keep=keep))
    return planned


def nearest_start(search: Search, start: datetime, day: date) -> datetime | None:
    """The free time closest to `start` on `day`, or failing that on the first day after it that has one."""
    around = start.astimezone(search.catalogue.zone).time()
    with suppress(Refused):
        for other_day in days_between(day, day + LEEWAY):
            for slot in best_slots(search, Wish(first_day=other_day, last_day=other_day, around=around), count=1):
                return slot.start
    return None


def taking(search: Search, start: datetime, placement: Placement) -> Search:
    return replace(search, calendar=search.calendar.with_visit(epoch(start), search.visit, placement))


def _steadiest_crew(search: Search, starts: list[datetime]) -> Placement:
    times_free: Counter[str] = Counter()
    best = Placement(())
    for start in starts:
        with suppress(Refused):
            times_free.update(check_start(search, start)[0])
            best = best if best.crew else place(search, start)
    return replace(best, crew=tuple(sorted(times_free, key=lambda key: (-times_free[key], key not in best.crew))))
