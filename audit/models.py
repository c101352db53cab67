from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from bookings.tenancy.tables import TenantModel

from .constraints import AppendOnly


class Entry(TenantModel):
    """One event, for good. Its ids are plain numbers, so that it outlives the rows that it speaks of."""

    # `AppendOnly` supplies the foreign key: Django would delete the entries first, which PostgreSQL refuses.
    business = models.ForeignKey(
        "bookings.Business", models.DO_NOTHING, related_name="+", editable=False, db_constraint=False, db_index=False
    )
    number = models.PositiveBigIntegerField(_("entry number"))
    event_id = models.BigIntegerField()
    at = models.DateTimeField(_("when"))
    kind = models.CharField(max_length=64)
    subject_id = models.BigIntegerField(null=True)
    booking_id = models.BigIntegerField(null=True)
    customer_id = models.BigIntegerField(null=True)
    actor_kind = models.CharField(max_length=16)
    actor_id = models.BigIntegerField(null=True)
    actor_name = models.TextField(blank=True)
    channel = models.CharField(max_length=16)
    data = models.JSONField()
    previous_hash = models.CharField(_("previous hash"), max_length=64)
    hash = models.CharField(_("hash"), max_length=64)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit entries")
        indexes = [
            models.Index(fields=["business", "at"], name="entry_by_time"),
            models.Index(fields=["booking_id"], name="entry_by_booking", condition=Q(booking_id__isnull=False)),
            models.Index(fields=["customer_id"], name="entry_by_customer", condition=Q(customer_id__isnull=False)),
        ]
        constraints = [
            models.UniqueConstraint(fields=["business", "number"], name="entry_number"),
            models.UniqueConstraint(fields=["business", "event_id"], name="entry_once_an_event"),
            AppendOnly(name="entry_append_only"),
        ]

    def __str__(self) -> str:
        return f"#{self.number}"
