import secrets

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from bookings.models.fields import new_token
from bookings.tenancy.tables import TenantModel


def new_role() -> str:
    """Every role can list the others, so the name says nothing of the business."""
    return f"analyst_{secrets.token_hex(12)}"


class Login(TenantModel):
    """The business's own database role. A trigger drops the role when this row goes."""

    role = models.CharField(max_length=63, default=new_role)
    password = models.CharField(max_length=40, default=new_token)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business"], name="one_login_a_business")]

    def __str__(self) -> str:
        return self.role


class Question(TenantModel):
    """The log. It holds no result, and its texts are masked."""

    class Source(models.TextChoices):
        BUILT_IN = "built_in", pgettext_lazy("analyst", "Built-in question")
        MODEL = "model", pgettext_lazy("analyst", "SQL written by the model")
        TYPED = "typed", pgettext_lazy("analyst", "Typed SQL")

    class Outcome(models.TextChoices):
        ANSWERED = "answered", pgettext_lazy("analyst", "Answered")
        NOT_UNDERSTOOD = "not_understood", pgettext_lazy("analyst", "Not understood")
        REFUSED = "refused", pgettext_lazy("analyst", "Refused")
        UNAVAILABLE = "unavailable", pgettext_lazy("analyst", "Unavailable")

    asked_at = models.DateTimeField(default=timezone.now)
    channel = models.CharField(max_length=16)
    text = models.TextField()
    source = models.CharField(max_length=10, choices=Source)
    outcome = models.CharField(max_length=16, choices=Outcome)
    # The statement that gave the answer, and each {"sql", "refusal"} that was turned down before it.
    sql = models.TextField(blank=True)
    attempts = models.JSONField(default=list)
    row_count = models.PositiveIntegerField(null=True)
    truncated = models.BooleanField(default=False)
    milliseconds = models.PositiveIntegerField()
    marked_wrong = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["business", "asked_at"], name="question_by_time")]

    def __str__(self) -> str:
        return self.text

    @classmethod
    def went_badly(cls) -> models.QuerySet["Question"]:
        return cls.objects.filter(Q(marked_wrong=True) | ~Q(outcome=cls.Outcome.ANSWERED)).order_by("-asked_at")
