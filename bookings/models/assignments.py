"""Blocked time. The exclusion constraints here are the promise of no double booking."""

from datetime import timedelta

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import DateTimeRangeField, RangeOperators
from django.db import models
from django.db.models import F, Func, Q
from django.utils.translation import gettext_lazy as _

from bookings.tenancy.tables import TenantModel

from .agreements import Placed
from .bookings import Booking
from .fields import key_range
from .services import Service
from .technicians import Room, Technician

# Under row-level security `&&` cannot use an index, so reads bound `start_at` on both sides with this.
LONGEST_BLOCK = timedelta(hours=50)


class Hold(TenantModel):
    """A slot kept for a while. `visitor` is a secret that only its holder knows."""

    visitor = models.CharField(max_length=100)
    source = models.CharField(max_length=32, blank=True, default="", db_default="")
    service = models.ForeignKey(Service, models.CASCADE, related_name="+", verbose_name=_("service"))
    start_at = models.DateTimeField(_("start"))
    expires_at = models.DateTimeField(_("expires"))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "visitor"], name="one_hold_a_visitor")]

    def __str__(self) -> str:
        return f"Hold {self.pk}"


def _never_overlaps(resource: str) -> ExclusionConstraint:
    blocked = Func("start_at", "end_at", function="tstzrange", output_field=DateTimeRangeField())
    return ExclusionConstraint(
        name=f"{resource}_never_double_booked",
        expressions=[
            (column, RangeOperators.OVERLAPS) for column in (key_range(resource), blocked, key_range("business"))
        ],
        # A null key would make an unbounded range.
        condition=Q(live=True, **{f"{resource}__isnull": False}),
        deferrable=models.Deferrable.IMMEDIATE,
    )


class Assignment(Placed):
    """One technician or one room, given to a booking or a hold from its start to the end of its buffer."""

    booking = models.ForeignKey(Booking, models.CASCADE, null=True, related_name="assignments")
    hold = models.ForeignKey(Hold, models.CASCADE, null=True, related_name="assignments")
    technician = models.ForeignKey(Technician, models.RESTRICT, null=True, related_name="+", db_index=False)
    room = models.ForeignKey(Room, models.RESTRICT, null=True, related_name="+", db_index=False)
    start_at = models.DateTimeField()
    end_at = models.DateTimeField()
    live = models.BooleanField(default=True, db_default=True)
    # A copy of the hold's, so that reads need no join.
    expires_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["business", "start_at"], name="assignment_by_start", condition=Q(live=True)),
            models.Index(fields=["business", "technician", "start_at"], name="assignment_by_technician"),
            models.Index(
                fields=["business", "expires_at"], name="assignment_by_expiry", condition=Q(expires_at__isnull=False)
            ),
        ]
        constraints = [
            _never_overlaps("technician"),
            _never_overlaps("room"),
            models.CheckConstraint(
                # An empty range would overlap nothing.
                condition=Q(end_at__gt=F("start_at"), end_at__lte=F("start_at") + LONGEST_BLOCK),
                name="assignment_length",
            ),
            models.CheckConstraint(
                condition=Q(technician__isnull=False, room__isnull=True)
                | Q(technician__isnull=True, room__isnull=False),
                name="assignment_of_technician_or_room",
            ),
            models.CheckConstraint(
                condition=Q(booking__isnull=False, hold__isnull=True, expires_at__isnull=True)
                | Q(booking__isnull=True, hold__isnull=False, expires_at__isnull=False),
                name="assignment_to_booking_or_hold",
            ),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"
