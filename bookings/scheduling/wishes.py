"""When a customer would like to come."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time

from .hours import epoch, minute_of_day


@dataclass(frozen=True, kw_only=True)
class Wish:
    """All local. Bounds are included and apply to the start; `around` is a preference, the rest are conditions."""

    first_day: date | None = None
    last_day: date | None = None
    weekdays: frozenset[int] = frozenset(range(7))
    excluded_dates: frozenset[date] = frozenset()
    excluded_times: frozenset[time] = frozenset()
    excluded_starts: frozenset[int] = frozenset()  # Epoch seconds.
    earliest: time = time.min
    latest: time = time.max
    around: time | None = None

    def allows(self, local_start: datetime) -> bool:
        day, at = local_start.date(), local_start.time()
        return (
            (self.first_day or day) <= day <= (self.last_day or day)
            and day.weekday() in self.weekdays
            and day not in self.excluded_dates
            and self.earliest <= at <= self.latest
            and at not in self.excluded_times
            and epoch(local_start) not in self.excluded_starts
        )

    def within(self, first: date, last: date) -> "Wish":
        return replace(self, first_day=max(self.first_day or first, first), last_day=min(self.last_day or last, last))

    def minutes_off(self, local_start: datetime) -> int:
        return 0 if self.around is None else abs(minute_of_day(local_start) - minute_of_day(self.around))
