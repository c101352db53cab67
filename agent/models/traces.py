from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent.exchange import Route
from bookings.tenancy.tables import TenantModel

from .conversations import Conversation


class TurnTrace(TenantModel):
    """How one turn went. Only `agent.traces` writes it, and masks it first."""

    class Planner(models.TextChoices):
        RULES = Route.RULES.value, _("Rules")
        MODEL = Route.MODEL.value, _("Model")
        FALLBACK = Route.FALLBACK.value, _("Fell back to the rules")

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="traces")
    # The agent's message that ended the turn.
    reply_id = models.BigIntegerField()
    at = models.DateTimeField(default=timezone.now)

    route = models.CharField(max_length=10, choices=Planner)
    fallback_cause = models.CharField(max_length=40, blank=True)
    model_calls = models.PositiveSmallIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    refusals = models.PositiveSmallIntegerField(default=0)
    milliseconds = models.PositiveIntegerField(default=0)

    # The messages exchanged with the model, each once: {role, text}.
    prompts = models.JSONField(default=list)
    # {tool, arguments, result, refusal, planner, milliseconds}
    steps = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["business", "at"], name="trace_by_time")]

    def __str__(self) -> str:
        return f"{self.route} {self.pk}"
