from django.db import models

from bookings.tenancy.tables import TenantModel


class RetentionPeriod(TenantModel):
    """How long a business keeps one kind of record. With no `days`, for ever; with no row, that kind's default."""

    subject = models.CharField(max_length=20)
    days = models.PositiveSmallIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "subject"], name="retention_period_once")]

    def __str__(self) -> str:
        return self.subject
