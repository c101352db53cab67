"""What the board and the day pages share: a day chosen in the URL."""

from datetime import date
from functools import cached_property
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from bookings.admin.frame import Page
from bookings.admin.frame.dates import day_named
from bookings.errors import Invalid
from bookings.scheduling.hours import ONE_DAY


class DayPage(Page):
    @cached_property
    def today(self) -> date:
        return self.catalogue.local_date(timezone.now())

    @cached_property
    def day(self) -> date:
        written = self.request.GET.get("date")
        if day := day_named(written) if written else self.today:
            return day
        raise Invalid({"date": _("This is not a date. Write it like 2027-03-04.")})

    @property
    def days_a_step(self) -> int:
        return 1

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        step = ONE_DAY * self.days_a_step
        return super().get_context_data(
            day=self.day, today=self.today, earlier=self.day - step, later=self.day + step, **kwargs
        )
