"""Who and what can be assigned to a visit, and when."""

from typing import Any

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import IntegerRangeField, RangeOperators
from django.db import models
from django.db.models import Case, F, Func, Q, When
from django.db.models.functions import Cast, ExtractHour, ExtractMinute, Mod
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from bookings.scheduling.hours import DAY_MINUTES, Shift
from bookings.tenancy.tables import TenantModel

from .businesses import in_active_language
from .fields import Wording, key_range
from .services import CataloguePart, Service
from .versions import PartOfCatalogue


class Technician(CataloguePart):
    name = models.CharField(_("name"), max_length=200)
    email = models.EmailField(_("e-mail"), blank=True)
    home = models.CharField(_("home postcode"), max_length=16, blank=True)

    class Meta:
        verbose_name = _("technician")
        verbose_name_plural = _("technicians")
        ordering = ["position", "id"]
        constraints = [
            models.UniqueConstraint(
                "business", "key", name="technician_key", violation_error_message=_("This key is taken.")
            ),
            PartOfCatalogue(name="technician_in_catalogue"),
        ]

    def __str__(self) -> str:
        return self.name


class Skill(TenantModel):
    technician = models.ForeignKey(Technician, models.CASCADE, related_name="skills", verbose_name=_("technician"))
    service = models.ForeignKey(Service, models.CASCADE, related_name="skills", verbose_name=_("service"))

    class Meta:
        verbose_name = _("skill")
        verbose_name_plural = _("skills")
        constraints = [
            models.UniqueConstraint(fields=["technician", "service"], name="skill_once"),
            PartOfCatalogue(name="skill_in_catalogue"),
        ]

    def __str__(self) -> str:
        return str(self.service)


class Hours(TenantModel):
    """Local wall time. Hours that close at or before their opening end the next day."""

    opens = models.TimeField(_("from"))
    closes = models.TimeField(_("to"))

    class Meta:
        abstract = True

    @property
    def shift(self) -> Shift:
        return Shift.between(self.opens, self.closes)


def _hours_never_overlap(name: str, days_shifted: int) -> ExclusionConstraint:
    def minute_of_week(column: str, extra: Any = 0) -> Cast:
        day = Mod(F("weekday") + days_shifted, 7, output_field=models.IntegerField())
        return Cast(day * DAY_MINUTES + ExtractHour(column) * 60 + ExtractMinute(column) + extra, models.IntegerField())

    overnight = Case(When(closes__lte=F("opens"), then=DAY_MINUTES), default=0)
    minutes = Func(
        minute_of_week("opens"),
        minute_of_week("closes", overnight),
        function="int4range",
        output_field=IntegerRangeField(),
    )
    return ExclusionConstraint(
        name=name,
        expressions=[
            (column, RangeOperators.OVERLAPS) for column in (key_range("business"), key_range("technician"), minutes)
        ],
        deferrable=models.Deferrable.DEFERRED,
        violation_error_message=_("These hours overlap others."),
    )


class WorkingHours(Hours):
    technician = models.ForeignKey(Technician, models.CASCADE, related_name="hours", verbose_name=_("technician"))
    weekday = models.PositiveSmallIntegerField(_("day"), choices=WEEKDAYS)

    class Meta:
        verbose_name = _("working hours")
        verbose_name_plural = _("working hours")
        ordering = ["weekday", "opens"]
        constraints = [
            models.CheckConstraint(condition=Q(weekday__lte=6), name="hours_weekday"),
            _hours_never_overlap("hours_never_overlap", days_shifted=0),
            # The same rule on a week that starts on Sunday catches Sunday night running into Monday.
            _hours_never_overlap("hours_never_overlap_across_weeks", days_shifted=1),
            PartOfCatalogue(name="hours_in_catalogue"),
        ]

    def __str__(self) -> str:
        return f"{self.get_weekday_display()} {self.shift}"


class PastHours(TenantModel):
    """A technician's week as it stood on the days before `until`, back to the previous `until`.

    `week` lists each weekday's shifts in minutes, Monday first. `country` is empty if public holidays were worked.
    """

    technician = models.ForeignKey(Technician, models.CASCADE, related_name="+")
    until = models.DateField()
    week = models.JSONField()
    time_zone = models.CharField(max_length=64)
    country = models.CharField(max_length=2, blank=True)
    region = models.CharField(max_length=16, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "until", "technician"], name="past_hours_once")]

    def __str__(self) -> str:
        return f"Hours until {self.until}"


class ExtraHours(Hours):
    technician = models.ForeignKey(Technician, models.CASCADE, related_name="extra_hours", verbose_name=_("technician"))
    day = models.DateField(_("day"))

    class Meta:
        verbose_name = _("extra hours")
        verbose_name_plural = _("extra hours")
        indexes = [models.Index(fields=["business", "day"], name="extra_hours_by_day")]

    def __str__(self) -> str:
        return f"{self.day} {self.shift}"


class TimeOff(TenantModel):
    """With no technician, the whole business is closed."""

    technician = models.ForeignKey(
        Technician, models.CASCADE, null=True, blank=True, related_name="time_off", verbose_name=_("technician")
    )
    start_at = models.DateTimeField(_("start"))
    end_at = models.DateTimeField(_("end"))
    reason = models.CharField(_("reason"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("time off or closure")
        verbose_name_plural = _("time off and closures")
        indexes = [models.Index(fields=["business", "end_at"], name="time_off_by_end")]
        constraints = [models.CheckConstraint(condition=Q(end_at__gt=F("start_at")), name="time_off_ends_after_start")]

    def __str__(self) -> str:
        return self.reason or str(self._meta.verbose_name)


class Room(CataloguePart):
    name = Wording(_("name"))
    kind = models.CharField(_("kind"), max_length=64)

    class Meta:
        verbose_name = _("room")
        verbose_name_plural = _("rooms")
        ordering = ["position", "id"]
        constraints = [
            models.UniqueConstraint(
                "business", "key", name="room_key", violation_error_message=_("This key is taken.")
            ),
            PartOfCatalogue(name="room_in_catalogue"),
        ]

    def __str__(self) -> str:
        return in_active_language(self.name)
