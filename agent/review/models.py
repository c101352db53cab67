from django.db import models

from agent.models import Conversation
from bookings.tenancy.tables import TenantModel


class Opinion(TenantModel):
    """What staff made of a conversation. It stays off the list until something is said after `settled_at`."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="opinion")
    marked_wrong_at = models.DateTimeField(null=True)
    settled_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Opinion {self.pk}"


class ReferenceCase(TenantModel):
    """A scenario for `creneau eval`, less its id and business. It holds stand-ins, and outlives its conversation."""

    conversation = models.OneToOneField(Conversation, models.SET_NULL, null=True, related_name="+")
    scenario = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"case-{self.pk}"


class PastConversation(TenantModel):
    """All that is left of a conversation that expired or was erased, so that the figures do not change."""

    created_at = models.DateTimeField()
    channel = models.CharField(max_length=16)
    booked = models.BooleanField()
    handed_over = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["business", "created_at"], name="past_conversation_by_time")]

    def __str__(self) -> str:
        return f"Past conversation {self.pk}"
