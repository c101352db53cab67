from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from .agreements import Agreement
from .series import Series
from .technicians import Technician


class Booking(Agreement):
    """What was agreed for one visit. Only `bookings.actions` writes it."""

    class Status(models.TextChoices):
        CONFIRMED = "confirmed", pgettext_lazy("booking", "Confirmed")
        CANCELLED = "cancelled", pgettext_lazy("booking", "Cancelled")
        COMPLETED = "completed", pgettext_lazy("booking", "Completed")
        NO_SHOW = "no_show", pgettext_lazy("booking", "No-show")

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.CONFIRMED)
    technician = models.ForeignKey(Technician, models.RESTRICT, related_name="+", verbose_name=_("technician"))
    start_at = models.DateTimeField(_("start"))
    end_at = models.DateTimeField(_("end"))
    series = models.ForeignKey(
        Series, models.RESTRICT, null=True, blank=True, related_name="bookings", verbose_name=_("recurring booking")
    )
    # The date of the series that this visit stands for, wherever it has been moved.
    occurrence = models.DateField(null=True, blank=True)
    late = models.BooleanField(_("cancelled late"), default=False)
    cancelled_at = models.DateTimeField(_("cancelled at"), null=True, blank=True)
    on_the_way_at = models.DateTimeField(_("on the way at"), null=True, blank=True)
    started_at = models.DateTimeField(_("started at"), null=True, blank=True)
    finished_at = models.DateTimeField(_("finished at"), null=True, blank=True)

    class Meta:
        verbose_name = _("booking")
        verbose_name_plural = _("bookings")
        indexes = [
            models.Index(fields=["business", "start_at", "id"], name="booking_by_start"),
            models.Index(fields=["business", "updated_at", "id"], name="booking_by_update"),
            models.Index(fields=["business", "contact_phone", "start_at"], name="booking_by_phone"),
            models.Index(fields=["business", "contact_email", "start_at"], name="booking_by_email"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["business", "reference"], name="booking_reference"),
            models.UniqueConstraint(fields=["business", "token"], name="booking_token"),
            models.CheckConstraint(condition=Q(end_at__gt=F("start_at")), name="booking_ends_after_start"),
            models.CheckConstraint(condition=Q(price__gte=0), name="booking_price_not_negative"),
        ]
