from datetime import time

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from bookings.scheduling.wishes import Wish

from .agreements import Request
from .bookings import Booking
from .fields import ExactDecimal
from .technicians import Technician


class WaitlistEntry(Request):
    """The line is in order of id."""

    class Status(models.TextChoices):
        WAITING = "waiting", pgettext_lazy("waitlist", "Waiting")
        OFFERED = "offered", pgettext_lazy("waitlist", "Offer sent")
        BOOKED = "booked", pgettext_lazy("waitlist", "Booked")
        LEFT = "left", pgettext_lazy("waitlist", "Left the list")
        EXPIRED = "expired", pgettext_lazy("waitlist", "Expired")

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING)
    technician = models.ForeignKey(
        Technician, models.RESTRICT, null=True, blank=True, related_name="+", verbose_name=_("technician")
    )
    first_day = models.DateField(_("first day"))
    last_day = models.DateField(_("last day"))
    weekdays = models.JSONField(default=list)
    earliest = models.TimeField(_("earliest start"), default=time.min)
    latest = models.TimeField(_("latest start"), default=time.max)
    # Epoch starts that were free when this customer let an offer go; they are not offered again.
    passed = models.JSONField(default=list)
    # Epoch starts that were free on joining. They have not opened, so they are not offered until a booking frees them.
    already_free = models.JSONField(default=list, db_default=[])
    offer_start = models.DateTimeField(_("offered start"), null=True, blank=True)
    offer_price = ExactDecimal(_("price"), null=True, blank=True)
    offer_currency = models.CharField(_("currency"), max_length=3, blank=True, default="", db_default="")
    offer_expires_at = models.DateTimeField(_("offer ends"), null=True, blank=True)
    booking = models.ForeignKey(
        Booking, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("booking")
    )

    class Meta:
        verbose_name = _("waitlist entry")
        verbose_name_plural = _("waitlist")
        indexes = [models.Index(fields=["business", "status"], name="waitlist_by_status")]
        constraints = [
            models.UniqueConstraint(fields=["business", "reference"], name="waitlist_reference"),
            models.UniqueConstraint(fields=["business", "token"], name="waitlist_token"),
        ]

    @property
    def wish(self) -> Wish:
        return Wish(
            first_day=self.first_day,
            last_day=self.last_day,
            weekdays=frozenset(self.weekdays),
            earliest=self.earliest,
            latest=self.latest,
        )
