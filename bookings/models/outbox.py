"""What happened, and the work that is still owed for it.

These rows hold no personal value but the reason for an override, which erasure takes out of its event.
"""

from django.contrib.postgres.fields import ArrayField
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone

from bookings.tenancy.constraints import SameBusiness
from bookings.tenancy.tables import TenantModel

from .businesses import Business


class Event(TenantModel):
    """`kind` is "subject.verb", such as "booking.moved", and `subject_id` the id of that subject's row."""

    kind = models.CharField(max_length=64)
    subject_id = models.BigIntegerField(null=True)
    actor_kind = models.CharField(max_length=16)
    actor_id = models.BigIntegerField(null=True)
    channel = models.CharField(max_length=16)
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} {self.subject_id}"


class Job(models.Model):
    """Work owed to one subscriber; deleted once done. Global, so that one query finds what is due."""

    class Lane(models.TextChoices):
        QUICK = "quick"
        SLOW = "slow"

    business = models.ForeignKey(Business, models.CASCADE, related_name="+")
    subscriber = models.CharField(max_length=64)
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+")
    # The other events of a batch.
    more_event_ids = ArrayField(models.BigIntegerField(), null=True)
    subject_id = models.BigIntegerField(null=True)
    # The hashed source of the customer who caused it. Unlike an event, a job does not keep it for long.
    source = models.CharField(max_length=64, blank=True, default="", db_default="")
    # A claim pushes this forward by the lease, so the job of a dead worker falls due again by itself.
    due_at = models.DateTimeField()
    # Where it queues once it is due. Empty while it waits for its time, or runs.
    lane = models.CharField(max_length=8, choices=Lane, blank=True, default="", db_default="")
    # What a timer was set for. Setting the same one twice adds nothing.
    timer_at = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    last_error = models.CharField(max_length=100, blank=True)
    gave_up_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], name="job_waiting", condition=Q(lane="", gave_up_at=None)),
            models.Index(fields=["lane", "business", "due_at", "id"], name="job_queued", condition=~Q(lane="")),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["business", "subscriber", "subject_id", "timer_at"],
                condition=Q(timer_at__isnull=False),
                nulls_distinct=False,
                name="timer_once",
            ),
            SameBusiness(field="event", name="job_event_same_business"),
        ]

    def __str__(self) -> str:
        return f"{self.subscriber} {self.pk}"

    @property
    def event_ids(self) -> list[int]:
        return [self.event_id, *(self.more_event_ids or ())] if self.event_id else []


class Receipt(TenantModel):
    """The outcome of a request that came with an idempotency key. The key and the request are hashed."""

    key = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    subject = models.CharField(max_length=16)
    reference = models.CharField(max_length=40)
    outcome = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "key"], name="receipt_key")]

    def __str__(self) -> str:
        return self.reference
