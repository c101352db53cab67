"""Which days a report covers, and on which day it leaves. Local dates only, so a clock change cannot shift them."""

from datetime import date, timedelta
from enum import Enum, auto

from bookings.scheduling.hours import ONE_DAY

from .content import Days


class Cadence(Enum):
    EVE = auto()
    WEEKLY = auto()
    MONTHLY = auto()

    def around(self, day: date) -> Days:
        if self is Cadence.EVE:
            return Days(day, day)
        if self is Cadence.WEEKLY:
            monday = day - timedelta(days=day.weekday())
            return Days(monday, monday + timedelta(days=6))
        return Days(day.replace(day=1), (day.replace(day=28) + timedelta(days=4)).replace(day=1) - ONE_DAY)

    def before(self, days: Days) -> Days:
        return self.around(days.first - ONE_DAY)

    def after(self, days: Days) -> Days:
        return self.around(days.last + ONE_DAY)

    def leaves_on(self, days: Days, weekday: int) -> date:
        if self is Cadence.EVE:
            return days.first - ONE_DAY
        return days.last + timedelta(days=1 + (weekday if self is Cadence.WEEKLY else 0))
