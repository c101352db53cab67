"""Where the following dates of a series go when one of them moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import takewhile

from .recurrence import Recurrence, Unit

WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Shift:
    """`days` gives each old date its new one. `unused` are dates of the new rule that never were a visit."""

    recurrence: Recurrence
    first_day: date
    days: Mapping[date, date]
    unused: Sequence[date] = ()


def shift_dates(rule: Recurrence, first_day: date, old_days: list[date], new_day: date) -> Shift:
    """Takes the first of `old_days` to `new_day`. No date is lost and none is added.

    With several weekdays, that one weekday is exchanged and the others stay: Monday and Thursday become Thursday and
    Friday. A move to one of the others keeps the weekdays, and each visit takes a later or an earlier one's turn.
    """
    old_day, endless = old_days[0], replace(rule, count=None)
    # The 28th of February may stand for the 31st, which a rule that began on it would forget.
    if rule.unit is Unit.MONTH and new_day == old_day and dates_until(endless, new_day, old_days[-1]) != old_days:
        return Shift(rule, first_day, {day: day for day in old_days})
    weekdays = rule.weekdays | {first_day.weekday()}
    others = weekdays - {old_day.weekday()} if rule.unit is Unit.WEEK else frozenset()
    if not others or new_day.weekday() in others:
        new_rule = replace(endless, weekdays=weekdays if others else frozenset())
        days = dict(zip(old_days, new_rule.dates(new_day), strict=False))
    else:
        new_rule = replace(endless, weekdays=others | {new_day.weekday()})
        weeks = _whole_weeks(old_day, new_day, rule.interval) * WEEK
        days = {day: day + (new_day - old_day if day.weekday() == old_day.weekday() else weeks) for day in old_days}

    taken = set(days.values())
    dates = dates_until(new_rule, min(taken), max(taken))
    unused = [day for day in dates if day not in taken]
    if rule.count is None:
        # Those at the far end are only still to be booked.
        unused = [day for day in unused if any(other > day and other.weekday() == day.weekday() for other in taken)]
    return Shift(replace(new_rule, count=rule.count and len(dates)), dates[0], days, unused)


def dates_until(rule: Recurrence, first_day: date, last_day: date) -> list[date]:
    return list(takewhile(last_day.__ge__, rule.dates(first_day)))


def period(rule: Recurrence) -> timedelta:
    return rule.interval * (4 * WEEK if rule.unit is Unit.MONTH else WEEK)


def _whole_weeks(old_day: date, new_day: date, interval: int) -> int:
    """How far the other weekdays go. When weeks are left out, they must stay in the same week as the moved one."""
    days = (new_day - old_day).days
    return int(days / 7) if interval == 1 else (days + old_day.weekday() - new_day.weekday()) // 7
