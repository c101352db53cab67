"""Reads a wish against the booking under discussion."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from agent.language.when import dates
from agent.language.when.dates import WEEK
from agent.language.when.values import LAST_MINUTE, Shift, When

_MINUTE = timedelta(minutes=1)


def anchored(when: When, start: datetime, today: date) -> When:
    """The wish with nothing relative left in it that a booking at the local time `start` can settle."""
    start = start.replace(tzinfo=None)
    first, *others = (
        _window(replace(window, same_time=when.same_time or window.same_time), start, today)
        for window in (when, *when.alternatives)
    )
    if when.shift is Shift.OTHER_DAY and not (when.step_minutes or when.names_days):
        first = replace(first, excluded_dates=first.excluded_dates | {start.date()})
    return replace(first, alternatives=tuple(others))


def _window(when: When, start: datetime, today: date) -> When:
    moved = start + timedelta(minutes=when.step_minutes)
    is_by_days = abs(when.step_minutes) > LAST_MINUTE
    if is_by_days:
        when = _stepped(when, moved.date())
    elif when.weekdays and not (when.first_day or when.last_day):
        when = _on_nearest_weekdays(when, start.date(), today)
    elif when.same_time and when.first_day and when.last_day and not when.weekdays:
        when = _on_its_weekday(when, start.weekday())
    elif not when.names_days and _stays_on_its_day(when, start.date()):
        when = replace(when, date=moved.date())
    if not when.names_hours:
        if when.same_time or (when.step_minutes and not is_by_days):
            when = replace(when, time=moved.time())
        elif when.shift is Shift.LATER and when.date == start.date():
            when = replace(when, earliest=max((start + _MINUTE).time(), start.time()))
        elif when.shift is Shift.EARLIER and when.date == start.date():
            when = replace(when, latest=min((start - _MINUTE).time(), start.time()))
    if when.shift is Shift.LATER and not when.names_days:
        when = replace(when, first_day=start.date())
    return replace(when, shift=None, step_minutes=0, same_time=False, same_day=False)


def _stays_on_its_day(when: When, day: date) -> bool:
    if day in when.excluded_dates or day.weekday() in when.excluded_weekdays or when.shift is Shift.OTHER_DAY:
        return False
    return bool(when.same_day or when.step_minutes or when.shift or (when.names_hours and not when.anytime))


def _stepped(when: When, day: date) -> When:
    """A week later is one day, and "the week after" is that whole week, or the weekdays named in it."""
    if not when.names_days:
        return replace(when, date=day)
    first, last = dates.week_of(day)
    week = replace(when, date=None, first_day=first, last_day=last)
    if when.date and len(when.weekdays) < 2:
        return _on_its_weekday(week, when.date.weekday())
    return _on_its_weekday(week, day.weekday()) if when.same_time and not when.weekdays else week


def _on_its_weekday(when: When, weekday: int) -> When:
    if not (when.first_day and when.last_day):
        return when
    day = dates.next_weekday(weekday, when.first_day)
    if day > when.last_day:
        return when
    if when.last_day - when.first_day >= WEEK:
        return replace(when, weekdays=frozenset({weekday}), date=day)
    return replace(when, date=day, first_day=None, last_day=None, weekdays=frozenset())


def _on_nearest_weekdays(when: When, day: date, today: date) -> When:
    days = sorted(_nearest(weekday, when, day, today) for weekday in when.weekdays)
    if len(days) == 1:
        return replace(when, date=days[0], weekdays=frozenset())
    return replace(when, date=None, first_day=days[0], last_day=days[-1])


def _nearest(weekday: int, when: When, day: date, today: date) -> date:
    """The booking's own weekday is its own day, unless that is ruled out. Today's weekday is never today otherwise."""
    ahead = dates.next_weekday(weekday, day)
    behind = ahead - WEEK
    goes_back = when.shift is Shift.EARLIER or (when.shift is not Shift.LATER and ahead - day > day - behind)
    if ahead != day and goes_back and behind > today and behind not in when.excluded_dates:
        return behind
    if ahead == day and when.shift is Shift.OTHER_DAY:
        ahead += WEEK
    while ahead < today or ahead in when.excluded_dates:
        ahead += WEEK
    return ahead
