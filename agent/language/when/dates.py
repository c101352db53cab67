"""Calendar arithmetic for the rules."""

from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from agent.language.when.values import Days

DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)


def on(day: date | None, *, floating: bool = False) -> Days | None:
    return Days(day, day, floating=floating) if day else None


def valid_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def next_weekday(weekday: int, since: date) -> date:
    """The first such weekday on or after `since`."""
    return since + DAY * ((weekday - since.weekday()) % 7)


def next_day_of_month(day: int, since: date) -> date:
    """The first date on or after `since` that bears this number, from 1 to 31."""
    months = (since + relativedelta(months=ahead) for ahead in range(3))
    return next(found for month in months if (found := valid_date(month.year, month.month, day)) and found >= since)


def next_date(month: int, day: int, since: date) -> date | None:
    """The first such date on or after `since`. The 29th of February may be eight years away."""
    dates = (valid_date(since.year + ahead, month, day) for ahead in range(9))
    return next((found for found in dates if found and found >= since), None)


def week_of(day: date) -> tuple[date, date]:
    monday = day - DAY * day.weekday()
    return monday, monday + DAY * 6


def month_of(day: date) -> tuple[date, date]:
    return day.replace(day=1), day + relativedelta(day=31)


def dates_between(first: date, last: date) -> list[date]:
    return [first + DAY * ahead for ahead in range((last - first).days + 1)]


def edges(days: Days, today: date) -> tuple[date | None, date | None]:
    if not days.weekdays:
        return days.first, days.last
    first = next_weekday(min(days.weekdays), today + DAY)
    return first, next_weekday(max(days.weekdays), first)


def next_feast(rule: str, since: date) -> date:
    """From a word list's "12-25", "easter+1", or "11-22/3" for the Thursday on or after 22 November."""

    def in_year(year: int) -> date:
        if rule.startswith("easter"):
            return easter(year) + DAY * int(rule.removeprefix("easter"))
        day = date(year, int(rule[:2]), int(rule[3:5]))
        return next_weekday(int(rule[6:]), day) if "/" in rule else day

    return day if (day := in_year(since.year)) >= since else in_year(since.year + 1)
