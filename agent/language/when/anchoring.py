"""Reads a wish against the booking under discussion."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from agent.language.when import dates
from agent.language.when.dates import DAY, WEEK
from agent.language.when.values import DAY_MINUTES, LAST_MINUTE, Shift, When

_MINUTE = timedelta(minutes=1)


def anchored(when: When, start: datetime, today: date) -> When:
    """The wish with nothing relative left in it that a booking at the local time `start` can settle."""
    start = start.replace(tzinfo=None)
    first, *others = (
        _window(replace(window, same_time=when.same_time or window.same_time), start, today)
        for window in (when, *when.alternatives)
    )
    if not (when.step_minutes or when.names_days or when.same_day or others):
        day = start.date()
        if when.shift is Shift.OTHER_DAY:
            first = replace(first, excluded_dates=first.excluded_dates | {day})
        # A bare "earlier" or "later" may mean the hour or the day.
        elif when.shift is Shift.LATER and not when.names_hours:
            others = [When(first_day=day + DAY)]
        elif when.shift is Shift.EARLIER and not when.names_hours and day > today:
            others = [When(last_day=day - DAY)]
    return replace(first, alternatives=tuple(others))


def _window(when: When, start: datetime, today: date) -> When:
    moved = start + timedelta(minutes=when.step_minutes)
    is_by_days = abs(when.step_minutes) > LAST_MINUTE
    when = _on_its_days(when, start.date(), moved.date(), today)
    if not when.names_hours:
        if when.same_time or (when.step_minutes and not is_by_days):
            when = replace(when, time=moved.time())
        elif when.shift is Shift.LATER and when.date == start.date():
            when = replace(when, earliest=max((start + _MINUTE).time(), start.time()))
        elif when.shift is Shift.EARLIER and when.date == start.date():
            when = replace(when, latest=min((start - _MINUTE).time(), start.time()))
    return replace(when, shift=None, step_minutes=0, same_time=False, same_day=False, any_month=False)


def _on_its_days(when: When, day: date, moved: date, today: date) -> When:
    if abs(when.step_minutes) == DAY_MINUTES and when.weekdays:
        # "The Friday after", "the Tuesday before".
        return _on_nearest_weekdays(replace(when, shift=Shift.LATER if moved > day else Shift.EARLIER), moved, today)
    if abs(when.step_minutes) >= DAY_MINUTES:
        return _stepped(when, moved)
    if when.any_month and when.date:
        return replace(when, date=_nearest_day_of_month(when.date, day, today))
    if when.weekdays and not (when.first_day or when.last_day):
        return _on_nearest_weekdays(when, day, today)
    if (when.same_time or when.same_day) and when.first_day and when.last_day and not when.weekdays:
        week = _on_its_weekday(when, day.weekday())
        return replace(week, date=day + WEEK) if week.date == day and not week.weekdays else week
    return replace(when, date=moved) if not when.names_days and _stays_on_its_day(when, day) else when


def _stays_on_its_day(when: When, day: date) -> bool:
    if day in when.excluded_dates or day.weekday() in when.excluded_weekdays or when.shift is Shift.OTHER_DAY:
        return False
    is_shifted = when.shift in (Shift.EARLIER, Shift.LATER)
    return bool(when.same_day or when.step_minutes or is_shifted or (when.names_hours and not when.anytime))


def _stepped(when: When, day: date) -> When:
    """A week later is one day, and "the week after" is that whole week, or the weekdays named in it."""
    if not when.names_days:
        return replace(when, date=day)
    if when.date and not when.weekdays and when.shift:
        return when  # "A week later, on the 15th" says it twice.
    first, last = dates.week_of(day)
    week = replace(when, date=None, first_day=first, last_day=last)
    if when.date and len(when.weekdays) < 2:
        return _on_its_weekday(week, when.date.weekday())
    return _on_its_weekday(week, day.weekday()) if (when.same_time or when.same_day) and not when.weekdays else week


def _nearest_day_of_month(first: date, day: date, today: date) -> date:
    """`first` is the next date with that number."""
    ahead = dates.next_day_of_month(first.day, day)
    behind = dates.next_day_of_month(first.day, max(today, day - DAY * 30))
    return min(ahead, behind, key=lambda each: abs(each - day))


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
