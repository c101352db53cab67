"""The dates of a series. A series keeps its local wall time across clock changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum

from dateutil import rrule


class Unit(StrEnum):
    WEEK = "week"
    MONTH = "month"


class MonthlyBy(StrEnum):
    WEEKDAY = "weekday"  # The second Tuesday.
    DATE = "date"  # The 12th.


class Frequency(StrEnum):
    """The steps of a business's discount for regulars."""

    WEEKLY = "weekly"
    FORTNIGHTLY = "fortnightly"
    MONTHLY = "monthly"


@dataclass(frozen=True, kw_only=True)
class Recurrence:
    """`weekdays` (Monday is 0) adds to the first visit's own. With no `count` the series is open-ended."""

    unit: Unit = Unit.WEEK
    interval: int = 1
    weekdays: frozenset[int] = frozenset()
    monthly_by: MonthlyBy = MonthlyBy.WEEKDAY
    count: int | None = None

    @property
    def frequency(self) -> Frequency | None:
        weeks = self.interval * (4 if self.unit is Unit.MONTH else 1)
        if weeks > 4:
            return None
        return {1: Frequency.WEEKLY, 2: Frequency.FORTNIGHTLY}.get(weeks, Frequency.MONTHLY)

    def dates(self, first: date) -> Iterator[date]:
        """Every date from `first` on; endless without a count."""
        rule = rrule.rrule(rrule.WEEKLY, datetime.combine(first, time()), self.interval, rrule.MO, self.count)
        if self.unit is Unit.WEEK:
            rule = rule.replace(byweekday=sorted(self.weekdays | {first.weekday()}))
        elif self.monthly_by is MonthlyBy.DATE:
            # A month that is too short takes its last day.
            rule = rule.replace(freq=rrule.MONTHLY, bymonthday=range(1, first.day + 1), bysetpos=-1)
        else:
            rule = rule.replace(freq=rrule.MONTHLY, byweekday=rrule.weekdays[first.weekday()](week_of_month(first)))
        return (moment.date() for moment in rule)


def week_of_month(day: date) -> int:
    """1 to 4, or -1 for a fifth week: not every month has one, so it means the last."""
    week = (day.day + 6) // 7
    return -1 if week == 5 else week
