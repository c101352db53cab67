"""When reports leave, and which have. A report's content is worked out when it is read, so none is stored."""

import uuid

from django.db import models
from django.utils import timezone

from bookings.tenancy.tables import TenantModel

from .technicians import Technician


class ReportSchedule(TenantModel):
    """Without a row, a kind of report is on, at its usual time. Nothing that fell due before `since` is sent."""

    kind = models.CharField(max_length=20)
    enabled = models.BooleanField(default=True)
    at = models.TimeField()
    weekday = models.PositiveSmallIntegerField(default=0)
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "kind"], name="report_schedule_once")]

    def __str__(self) -> str:
        return self.kind


class Report(TenantModel):
    """`seal` is the audit chain's head when the report was issued."""

    kind = models.CharField(max_length=20)
    first_day = models.DateField()
    last_day = models.DateField()
    seal = models.CharField(max_length=100, blank=True)
    issued_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "kind", "first_day"], name="report_once_a_period")]

    def __str__(self) -> str:
        return f"{self.kind} {self.first_day}"


class ReportCopy(TenantModel):
    """One report on its way to one member of staff."""

    class Status(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        OUTDATED = "outdated"
        FAILED = "failed"

    report = models.ForeignKey(Report, models.CASCADE, related_name="copies")
    technician = models.ForeignKey(Technician, models.CASCADE, null=True, related_name="+")
    email = models.EmailField()
    uid = models.UUIDField(default=uuid.uuid4)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)

    def __str__(self) -> str:
        return f"Report copy {self.pk}"
