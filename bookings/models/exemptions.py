from django.db import models

from bookings.tenancy.tables import TenantModel

from .bookings import Booking


class Exemption(TenantModel):
    """An obstacle to a visit that staff have accepted. It lapses when the visit no longer starts at `start_at`.

    `cause` is an `Obstacle.cause`, such as "hours:12". It holds ids and times, never personal values.
    """

    booking = models.ForeignKey(Booking, models.CASCADE, related_name="+", db_index=False)
    start_at = models.DateTimeField()
    cause = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["booking", "start_at", "cause"], name="exemption_once")]

    def __str__(self) -> str:
        return self.cause
