from django.db import models
from django.utils.translation import gettext_lazy as _

from bookings.tenancy.tables import TenantModel


class ModelPolicy(TenantModel):
    """A business's say over the installation's model. Without a row it is on, with the installation's budget."""

    enabled = models.BooleanField(default=True)
    daily_tokens = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business"], name="one_model_policy_a_business")]

    def __str__(self) -> str:
        return "on" if self.enabled else "off"


class ModelUse(TenantModel):
    """One of the business's own days. It outlives conversations, and also counts the calls of turns that failed."""

    class Purpose(models.TextChoices):
        PLANNING = "planning", _("Conversations")
        REWORDING = "rewording", _("Reworded answers")
        ANALYSIS = "analysis", _("Questions about figures")

    day = models.DateField()
    purpose = models.CharField(max_length=16, choices=Purpose)
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "day", "purpose"], name="one_model_use_a_day")]

    def __str__(self) -> str:
        return f"{self.day} {self.purpose}"
