"""Finds up to three slots for the customer's wish, widening it step by step and saying so."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from agent.language.when import When
from agent.replies import offers
from agent.turn import Turn
from bookings.scheduling.wishes import Wish

from .preferences import as_wish, names_days, names_hours, recurrence_of, without_days, without_hours

WIDENING = timedelta(days=7)
_DAY = timedelta(days=1)


def search(turn: Turn) -> None:
    """Sets the slots on offer, in order of time, and the words that lead into them."""
    draft = turn.draft
    when = draft.when or When()
    recurrence = recurrence_of(draft)
    turn.has_searched = True
    for wish in dict.fromkeys(_widening(turn, when)):
        if recurrence and recurrence.weekdays:
            wish = replace(wish, weekdays=wish.weekdays & recurrence.weekdays)
        if starts := [slot.start for slot in turn.repository.slots(turn.actor, draft.wanted, wish)]:
            exact = [start for start in starts if when.time and when.allows(turn.local(start))]
            draft.offered = sorted(exact or starts)
            turn.lead = offers.lead(turn.catalogue, when, [turn.local(start) for start in draft.offered], turn.today)
            turn.fell_short = not any(when.allows(turn.local(start)) for start in draft.offered)
            return
    draft.offered = []


def _widening(turn: Turn, when: When) -> Iterator[Wish]:
    """The wish itself, then ever looser ones. What the customer ruled out stays out."""
    passed, today = turn.draft.passed, turn.today
    wish, any_hour = _in_time(turn, when, as_wish(when, passed)), as_wish(without_hours(when), passed)
    is_past = wish.last_day is not None and wish.last_day < today
    if not is_past:
        yield wish
        if names_hours(when) and names_days(when) and (turn.draft.hours_carried_over or when.weekdays):
            yield replace(any_hour, around=when.time or _middle(when))
    any_day = as_wish(without_days(when), passed)
    horizon = today + timedelta(days=turn.catalogue.policy.horizon_days)
    first = max(min(wish.first_day or today, horizon - WIDENING), today)
    if names_days(when):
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
