"""Which free slots to offer, and which technician takes one. Both use the same score."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from .calendar import Placement
from .hours import Span, epoch, instant, local_days
from .refusals import Refused, Rule
from .slots import Search, Slot, check_start, free_starts, working_spans
from .wishes import Wish

OFFER_WINDOW = timedelta(days=7)
USEFUL_DIFFERENCE_SECONDS = 90 * 60


class Cost(NamedTuple):
    """What a visit costs one technician. Compared field by field; lower is better."""

    added_driving: int
    unusable_gaps: int
    unfamiliar: bool
    minutes_booked: int


class Score(NamedTuple):
    minutes_off_wish: int
    added_driving: int
    unusable_gaps: int
    unfamiliar: bool
    start: int


def place(search: Search, start: datetime, *, keep: Placement | None = None, usual: str = "") -> Placement:
    """The best crew and room for `start`, or `Refused`. Whoever is in `keep` stays on if they can."""
    keys, rooms = check_start(search, start)
    keep = keep or Placement(())
    crew = _Scorer(search, usual).crew(keys, epoch(start), keep.crew or _at_work_anyway(search, start))
    return Placement(tuple(key for _, key in crew), keep.room if keep.room in rooms else next(iter(rooms), ""))


def _at_work_anyway(search: Search, start: datetime) -> list[str]:
    """With the hours waived, nobody is called in or fetched from their sickbed while a colleague at work is free."""
    if Rule.HOURS in search.waived:
        with suppress(Refused):
            return list(place(replace(search, waived={*search.waived, Rule.GRID} - {Rule.HOURS}), start).crew)
    return []


def best_slots(search: Search, wish: Wish, *, usual: str = "", count: int = 3) -> list[Slot]:
    """The best slots first, each with the crew that `place` would give it."""
    scorer = _Scorer(search, usual)
    ranked = []
    for local_start, keys in _first_week_of_matches(search, wish):
        start = epoch(local_start)
        crew = scorer.crew(keys, start)
        score = Score(
            wish.minutes_off(local_start),
            sum(cost.added_driving for cost, _ in crew),
            sum(cost.unusable_gaps for cost, _ in crew),
            all(cost.unfamiliar for cost, _ in crew),
            start,
        )
        ranked.append((score, tuple(key for _, key in crew)))
    crews = {score.start: crew for score, crew in sorted(ranked)}
    # Someone who asked for 10:15 wants the nearest times, however alike they are.
    starts = list(crews)[:count] if wish.around else _varied(list(crews), count)
    return [Slot(instant(start), instant(start + search.visit.seconds), crews[start]) for start in starts]


def _first_week_of_matches(search: Search, wish: Wish) -> list[tuple[datetime, list[str]]]:
    """Without this limit, a minute less of driving would outrank coming two months sooner."""
    today = search.catalogue.local_date(search.now)
    last = wish.last_day or today + timedelta(days=search.catalogue.policy.horizon_days)
    matches: list[tuple[datetime, list[str]]] = []
    for start, keys in free_starts(search, max(wish.first_day or today, today), last).items():
        local_start = datetime.fromtimestamp(start, search.catalogue.zone)
        if matches and local_start.date() >= matches[0][0].date() + OFFER_WINDOW:
            break
        if wish.allows(local_start):
            matches.append((local_start, keys))
    return matches


def _varied(ranked: list[int], count: int) -> list[int]:
    """Someone who cannot come at 14:00 can seldom come at 14:30, so spread the offers when there is a choice."""
    chosen: list[int] = []
    for distance in (USEFUL_DIFFERENCE_SECONDS, 1):
        for start in ranked:
            if len(chosen) < count and all(abs(start - other) >= distance for other in chosen):
                chosen.append(start)
    return chosen


class _Scorer:
    def __init__(self, search: Search, usual: str) -> None:
        self.search = search
        self.usual = usual
        self.roads = search.roads
        self.grid_seconds = search.catalogue.grid_minutes(search.visit.service) * 60
        self.shortest_job_seconds = 60 * min(
            (service.minutes + service.buffer_minutes for service in search.catalogue.services), default=0
        )
        self._days: dict[tuple[object, date], tuple[Span, list[Span]]] = {}

    def crew(self, keys: Sequence[str], start: int, keep: Sequence[str] = ()) -> list[tuple[Cost, str]]:
        day = self.search.catalogue.local_date(instant(start))
        favoured = [self.search.technician, *keep]

        def rank(candidate: tuple[Cost, str]) -> tuple[int, Cost]:
            cost, key = candidate
            return favoured.index(key) if key in favoured else len(favoured), cost

        candidates = [(self._cost(key, start, day), key) for key in keys]
        return sorted(candidates, key=rank)[: self.search.visit.service.crew]

    def _cost(self, key: str, start: int, day: date) -> Cost:
        search, drive = self.search, self.roads.minutes
        agenda, here = search.calendar.technician(key), search.visit.place
        whole_day, shifts = self._day(key, day)
        first, stop = bisect_right(agenda.ends, whole_day.start), bisect_left(agenda.starts, whole_day.end)
        index = bisect_left(agenda.starts, start)
        has_previous, has_next = index > first, index < stop

        home = search.catalogue.travel.point(
            search.catalogue.technician_by_key[key].home or search.catalogue.travel.base
        )
        before = agenda.place(index - 1) if has_previous else home
        after = agenda.place(index) if has_next else home
        there, onward = drive(before, here), drive(here, after)

        end = start + search.visit.blocked_seconds
        shift = next((span for span in shifts if span.start <= start < span.end), Span(start, end))
        free_from = max(shift.start, agenda.ends[index - 1] + 60 * there) if has_previous else shift.start
        free_until = min(shift.end, agenda.starts[index] - 60 * onward) if has_next else shift.end
        # The grid itself leaves gaps shorter than its step, whichever start is chosen.
        gaps = sum(
            self.grid_seconds <= gap < self.shortest_job_seconds for gap in (start - free_from, free_until - end)
        )

        return Cost(
            added_driving=there + onward - drive(before, after) if here else 0,
            unusable_gaps=gaps,
            unfamiliar=key != self.usual,
            minutes_booked=(sum(agenda.ends[first:stop]) - sum(agenda.starts[first:stop])) // 60,
        )

    def _day(self, key: str, day: date) -> tuple[Span, list[Span]]:
        catalogue, calendar = self.search.catalogue, self.search.calendar
        if (key, day) not in self._days:
            shifts = working_spans(catalogue, calendar, catalogue.technician_by_key[key], day, day)
            self._days[key, day] = local_days(day, day, catalogue.zone), shifts
        return self._days[key, day]
