"""Periods of whole local days. The agent's own grammar looks ahead to one visit; these mostly look back."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_DAY = timedelta(days=1)
_SHIFTS = {"last": -1, "this": 0, "next": 1}
# A month or a date without a year is the latest one, unless it is about to come.
_SOON = relativedelta(months=2)

_UNIT = "u:(?:day|week|month|quarter|year) "
_YEAR = r"(?:(?:u:year )?n:20\d\d |(?:this|last|next) u:year |u:year (?:this|last|next) )"
_NUMBER = r"n:\d\d? "
_NAMED = rf"(?:{_NUMBER}m:\d+ |(?:u:month )?m:\d+ (?:{_NUMBER})?|q:\d )"
_POINT = (
    rf"(?:d:\S+ |{_NAMED}(?:{_YEAR}|last |next )?|(?:last|next|this) m:\d+ |{_YEAR}"
    rf"|(?:this )?(?:last |next |this ){_UNIT}|{_UNIT}(?:last|next|this) |{_NUMBER}{_UNIT}ago )"
)
_COUNT = r"n:[1-9]\d{0,2} "
_PERIOD = re.compile(
    rf"(?<= )(?:(?P<rolling>(?:since |this )?(?:(?:last|next) {_COUNT}|{_COUNT}(?:last|next) ){_UNIT}"
    rf"|since {_COUNT}{_UNIT}(?!ago))"
    rf"|(?P<between>between )?(?P<first>{_POINT}|{_NUMBER})(?(between)and|(?:to|at|until)) (?P<last>{_POINT}|{_NUMBER})"
    rf"|(?P<since>since )?(?P<point>{_POINT}))"
)


@dataclass(frozen=True)
class Period:
    """Both days are included, and None leaves that side open."""

    first: date | None = None
    last: date | None = None


@dataclass(frozen=True)
class Calendar:
    today: date
    day_first: bool

    def take_period(self, tags: str) -> tuple[Period, str]:
        """The first period, and the tags without it. Raises ValueError for a date that does not exist."""
        first = last = None
        if found := _PERIOD.search(tags):
            first, last = self._days(found)
            tags = tags[: found.start()] + tags[found.end() :]
        if " so_far " in tags:
            last = min(last or self.today, self.today)
        if " upcoming " in tags:
            first = max(first or self.today, self.today)
        if first and last and first > last:
            raise ValueError("The period ends before it begins.")
        return Period(first, last), re.sub(r"(?<= )(so_far|upcoming) ", "", tags)

    def _days(self, found: re.Match[str]) -> tuple[date, date]:
        if rolling := found["rolling"]:
            length = STEPS[_value("u", rolling)] * int(_value("n", rolling))
            if "next" in rolling:
                return self.today, self.today + length - _DAY
            return self.today - length + _DAY, self.today
        if found["since"]:
            return self._point(found["point"], not_after=self.today)[0], self.today
        if found["point"]:
            return self._point(found["point"])
        if re.fullmatch(_NUMBER, found["last"]):
            if not re.search(r"m:\d+ n:\d\d? ", found["first"]):
                raise ValueError("No month is named.")
            first = self._point(found["first"])[0]
            return first, first.replace(day=int(_value("n", found["last"])))
        start, last = self._point(found["last"])
        if re.fullmatch(_NUMBER, found["first"]):
            if start != last:
                raise ValueError("A day's number needs a day to go with.")
            return start.replace(day=int(_value("n", found["first"]))), last
        return self._point(found["first"], not_after=last)[0], last

    def _point(self, tags: str, not_after: date | None = None) -> tuple[date, date]:
        shift = next((by for word, by in _SHIFTS.items() if f"{word} " in tags), None)
        year = re.search(r"n:(20\d\d)", tags)
        count = re.search(r"n:(\d\d?) ", tags)
        if "d:" in tags:
            return _whole("day", self._written(_value("d", tags)))
        if not re.search("[mq]:", tags):
            unit = "year" if year else _value("u", tags)
            steps = -int(count[1]) if count else shift or 0
            return _whole(unit, date(int(year[1]), 1, 1) if year else self.today + STEPS[unit] * steps)
        unit = "quarter" if "q:" in tags else "day" if count else "month"
        month = int(_value("q", tags)) * 3 - 2 if unit == "quarter" else int(_value("m", tags))
        day = int(count[1]) if count else 1
        if year or "u:year" in tags or shift == 0:
            return _whole(unit, date(int(year[1]) if year else self.today.year + (shift or 0), month, day))
        current = _whole(unit, self.today)[0]
        bounds = {None: not_after or self.today + _SOON, -1: current - _DAY, 1: current + STEPS["year"]}
        bound = bounds[shift]
        return _whole(unit, date(bound.year - ((month, day) > (bound.month, bound.day)), month, day))

    def _written(self, figures: str) -> date:
        first, second, third = map(int, figures.split("/"))
        if first > 31:
            return date(first, second, third)
        day, month = (first, second) if self.day_first else (second, first)
        return date(third if third > 99 else 2000 + third, month, day)


def _value(kind: str, tags: str) -> str:
    return next(tag[2:] for tag in tags.split() if tag.startswith(f"{kind}:"))


def _whole(unit: str, day: date) -> tuple[date, date]:
    """The day, week (from Monday), month, quarter or year that holds this day."""
    first = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": date(day.year, (day.month - 1) // 3 * 3 + 1, 1),
        "year": date(day.year, 1, 1),
    }[unit]
    return first, first + STEPS[unit] - _DAY
