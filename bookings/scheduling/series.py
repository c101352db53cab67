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
    keep = keep or _steadiest_crew(search, [start for start in starts.values() if start])
    calendar, seen = search.calendar, dict.fromkeys(keep.crew)

    def asking(day: date) -> tuple[Search, Placement]:
        terms = own.get(day) if own else None
        if terms is None:
            return replace(search, calendar=calendar), replace(keep, crew=tuple(seen))
        waived = {*search.waived, *terms.waived}
        asked = replace(search, calendar=calendar, visit=terms.visit, technician=terms.technician, waived=waived)
        return asked, replace(terms.keep, crew=(*terms.keep.crew, *seen))

    planned = []
    for day, start in starts.items():
        occurrence = Occurrence(day, start)
        if start:
            asked, favoured = asking(day)
            try:
                placement = place(asked, start, keep=favoured)
            except Refused as refused:
                occurrence = replace(occurrence, clash=refused.rule)
            else:
                occurrence = replace(occurrence, placement=placement)
                calendar = calendar.with_visit(epoch(start), asked.visit, placement)
                # Whoever has stood in once does so again.
                seen |= dict.fromkeys(placement.crew)
        planned.append(occurrence)

    # A second pass, so that an alternative collides neither with a later visit nor with another alternative.
    for index, occurrence in enumerate(planned):
        if alternatives and occurrence.clash and occurrence.start:
            asked, favoured = asking(occurrence.day)
            if other := nearest_start(asked, occurrence.start, occurrence.day):
                planned[index] = replace(occurrence, alternative=other)
                calendar = calendar.with_visit(epoch(other), asked.visit, place(asked, other, keep=favoured))
    return planned


def nearest_start(search: Search, start: datetime, day: date) -> datetime | None:
    """The free time closest to `start` on `day`, or failing that on the first day after it that has one."""
    around = start.astimezone(search.catalogue.zone).time()
    with suppress(Refused):
        for other_day in days_between(day, day + LEEWAY):
            for slot in best_slots(search, Wish(first_day=other_day, last_day=other_day, around=around), count=1):
                return slot.start
    return None


def _steadiest_crew(search: Search, starts: list[datetime]) -> Placement:
    times_free: Counter[str] = Counter()
    best = Placement(())
    for start in starts:
        with suppress(Refused):
            times_free.update(check_start(search, start)[0])
            best = best if best.crew else place(search, start)
    return replace(best, crew=tuple(sorted(times_free, key=lambda key: (-times_free[key], key not in best.crew))))
