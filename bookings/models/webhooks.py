from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from bookings.tenancy.tables import TenantModel

from .encrypted import EncryptedText
from .outbox import Event


class Webhook(TenantModel):
    """`label` is the URL without its password and query. After a rotation, the old secret also signs for a while."""

    url = EncryptedText()
    label = models.CharField(max_length=200)
    kinds = models.JSONField(default=list)
    active = models.BooleanField(default=True)
    secret = EncryptedText()
    old_secret = EncryptedText()
    old_secret_until = models.DateTimeField(null=True)
    # No request starts before this: one is under way, or the endpoint has just been slow or down.
    resting_until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.label


class WebhookDelivery(TenantModel):
    """The body is built for each try and never stored, so erasing a customer leaves nothing here."""

    class Status(models.TextChoices):
        PENDING = "pending", pgettext_lazy("webhook", "Waiting")
        DELIVERED = "delivered", pgettext_lazy("webhook", "Delivered")
        FAILED = "failed", pgettext_lazy("webhook", "Failed")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event = models.ForeignKey(Event, models.CASCADE, related_name="+")
    uuid = models.UUIDField(default=uuid4)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    due_at = models.DateTimeField(default=timezone.now)
    # Since it was created or last replayed.
    failures = models.PositiveSmallIntegerField(default=0)
    # {"at", "milliseconds", "status", "cause"} for each try: an HTTP status, or else why there was none.
    tries = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "due_at"], name="delivery_due", condition=Q(status="pending")),
            # Without these two, each request would read the endpoint's whole log.
            models.Index(fields=["webhook", "event"], name="delivery_next", condition=Q(status="pending")),
            models.Index(fields=["webhook", "due_at"], name="delivery_settled", condition=~Q(status="pending")),
        ]
        constraints = [models.UniqueConstraint(fields=["webhook", "event"], name="delivery_once")]

    def __str__(self) -> str:
        return f"msg_{self.uuid.hex}"
