from datetime import date, time

from django.db import models
from django.utils.translation import gettext_lazy as _

from bookings.scheduling.recurrence import MonthlyBy, Recurrence, Unit
from bookings.tenancy.tables import TenantModel

from .agreements import Agreement
from .technicians import Technician


class Series(Agreement):
    """The rule, from `first_day` on. Visits before a change of "this and the following" keep their own times."""

    technician = models.ForeignKey(Technician, models.RESTRICT, related_name="+", verbose_name=_("technician"))
    technician_required = models.BooleanField(_("asked for by name"), default=False)
    first_day = models.DateField(_("first day"))
    wall_time = models.TimeField(_("time"))
    # The business's when the rule was set. If that changes, new visits follow the booked ones until staff decide.
    time_zone = models.CharField(max_length=64)
    # For the visits before `first_day`, oldest first: the last day, wall time and time zone of each former rule.
    earlier_times = models.JSONField(default=list, db_default=[])
    unit = models.CharField(max_length=5)
    interval = models.PositiveSmallIntegerField()
    weekdays = models.JSONField(default=list)
    monthly_by = models.CharField(max_length=7)
    count = models.PositiveSmallIntegerField(_("number of visits"), null=True)
    waived = models.JSONField(default=list)
    booked_until = models.DateField(_("booked until"))
    # Only the first visits are booked. The rest waits for the office's agreement, or for a visit to take place.
    awaiting = models.BooleanField(default=False, db_default=False)
    # Another start for some dates that are not booked yet, both in ISO form.
    other_starts = models.JSONField(default=dict, db_default={})
    ended_at = models.DateTimeField(_("ended"), null=True)

    class Meta:
        verbose_name = _("recurring booking")
        verbose_name_plural = _("recurring bookings")
        constraints = [
            models.UniqueConstraint(fields=["business", "reference"], name="series_reference"),
            models.UniqueConstraint(fields=["business", "token"], name="series_token"),
        ]

    @property
    def recurrence(self) -> Recurrence:
        return Recurrence(
            unit=Unit(self.unit),
            interval=self.interval,
            weekdays=frozenset(self.weekdays),
            monthly_by=MonthlyBy(self.monthly_by),
            count=self.count,
        )

    def agreed_time_on(self, day: date) -> tuple[time, str]:
        """The wall time of the visit that stands for that date, and the time zone in which it was agreed."""
        for last_day, at, zone in self.earlier_times:
            if day < self.first_day and day <= date.fromisoformat(last_day):
                return time.fromisoformat(at), zone
        return self.wall_time, self.time_zone

    def times_until(self, last_day: date) -> list[list[str]]:
        """What `earlier_times` becomes when another rule takes over after that day."""
        at, zone = self.agreed_time_on(last_day)
        older = [each for each in self.earlier_times if date.fromisoformat(each[0]) < last_day]
        return [*older, [last_day.isoformat(), at.isoformat("minutes"), zone]]


class SeriesGap(TenantModel):
    """A date of a series with no visit: skipped by choice, or found taken and waiting for the office."""

    # In place of a rule, for a date that a move brought into the pattern and that nobody asked for.
    UNUSED = "unused"

    series = models.ForeignKey(Series, models.CASCADE, related_name="gaps", verbose_name=_("recurring booking"))
    day = models.DateField(_("day"))
    rule = models.CharField(max_length=16, blank=True)
    settled = models.BooleanField(_("dealt with"), default=False)

    class Meta:
        verbose_name = _("date without a visit")
        verbose_name_plural = _("dates without a visit")
        ordering = ["day"]
        constraints = [models.UniqueConstraint(fields=["series", "day"], name="series_gap_once")]

    def __str__(self) -> str:
        return str(self.day)
