"""Finds up to three slots for the customer's wish, widening it step by step and saying so."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import zip_longest

from agent.language.when import When
from bookings.scheduling.wishes import Wish

from .outcomes import Searched
from .preferences import as_wish, recurrence_of, windows_in, without_days, without_hours
from .turn import Turn

WIDENING = timedelta(days=7)
MOST_OFFERED = 3
_DAY = timedelta(days=1)


def search(turn: Turn) -> None:
    """Sets the slots on offer, in order of time."""
    draft = turn.draft
    when = draft.when or When()
    windows = windows_in(when)
    draft.offered = _from_each(turn, windows) if when.alternatives else []
    for wish in () if draft.offered else dict.fromkeys(_widening(turn, windows[0])):
        if starts := _free(turn, windows[0], wish):
            draft.offered = sorted(starts)
            break
    turn.searched = Searched(when, fell_short=not any(when.allows(turn.local(start)) for start in draft.offered))


def _from_each(turn: Turn, windows: list[When]) -> list[datetime]:
    """The best of every window before the second best of any."""
    found = [_free(turn, each, _in_time(turn, each, as_wish(each, turn.draft.passed))) for each in windows]
    in_turns = (start for rank in zip_longest(*found) for start in rank if start)
    return sorted(list(dict.fromkeys(in_turns))[:MOST_OFFERED])


def _free(turn: Turn, when: When, wish: Wish) -> list[datetime]:
    recurrence = recurrence_of(turn.draft)
    if recurrence and recurrence.weekdays:
        wish = replace(wish, weekdays=wish.weekdays & recurrence.weekdays)
    starts = [slot.start for slot in turn.repository.slots(turn.actor, turn.draft.wanted, wish)]
    return [start for start in starts if when.time and when.allows(turn.local(start))] or starts


def _widening(turn: Turn, when: When) -> Iterator[Wish]:
    """The wish itself, then ever looser ones. What the customer ruled out stays out."""
    passed, today = turn.draft.passed, turn.today
    wish, any_hour = _in_time(turn, when, as_wish(when, passed)), as_wish(without_hours(when), passed)
    is_past = wish.last_day is not None and wish.last_day < today
    if not is_past:
        yield wish
        if when.names_hours and when.names_days and (turn.draft.hours_carried_over or when.weekdays):
            yield replace(any_hour, around=when.time or _middle(when))
    any_day = as_wish(without_days(when), passed)
    horizon = today + timedelta(days=turn.catalogue.policy.horizon_days)
    first = max(min(wish.first_day or today, horizon - WIDENING), today)
    if when.names_days:
        week = any_day.within(first, max(first, min(wish.last_day or first, horizon)) + WIDENING)
        yield week
        yield replace(week, earliest=time.min, latest=time.max, around=when.time or _middle(when))
    yield replace(any_day, first_day=first)
    yield replace(any_day, first_day=first, earliest=time.min, latest=time.max, around=when.time or _middle(when))


def _in_time(turn: Turn, when: When, wish: Wish) -> Wish:
    """For "Tuesday at 9", a Tuesday whose nine o'clock is past or too soon gives way to the next."""
    if not (when.weekdays and when.time):
        return wish
    soonest = turn.local(turn.now + timedelta(hours=turn.catalogue.policy.notice_hours))
    first = soonest.date() + (_DAY if soonest.time() > when.time else timedelta())
    return replace(wish, first_day=max(first, wish.first_day or first))


def _middle(when: When) -> time | None:
    if not (when.earliest and when.latest):
        return when.earliest or when.latest
    earliest, latest = (datetime.combine(date.min, bound) for bound in (when.earliest, when.latest))
    return (earliest + (latest - earliest) / 2).time()
