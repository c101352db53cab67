"""Each business's switch and daily token budget. A day is the business's own."""

from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.db.models import F, Sum
from django.utils import timezone

from agent.models import ModelPolicy, ModelUse
from bookings.queries.catalogue import catalogue_of
from bookings.tenancy import scope


@dataclass(frozen=True)
class Allowance:
    enabled: bool
    daily_tokens: int
    used_today: int

    @property
    def is_spent(self) -> bool:
        return self.used_today >= self.daily_tokens


def allowance_of(business_id: int) -> Allowance:
    today, most = _today(business_id), settings.MODEL_DAILY_TOKENS
    with scope(business_id):
        policy = ModelPolicy.objects.first() or ModelPolicy()
        used = ModelUse.objects.filter(day=today).aggregate(all=Sum(F("input_tokens") + F("output_tokens")))["all"]
    return Allowance(policy.enabled, min(policy.daily_tokens or most, most), int(used or 0))


def spend(business_id: int, purpose: ModelUse.Purpose, input_tokens: int, output_tokens: int) -> None:
    today = _today(business_id)
    with scope(business_id):
        use, _ = ModelUse.objects.get_or_create(day=today, purpose=purpose)
        ModelUse.objects.filter(pk=use.pk).update(
            calls=F("calls") + 1,
            input_tokens=F("input_tokens") + input_tokens,
            output_tokens=F("output_tokens") + output_tokens,
        )


def _today(business_id: int) -> date:
    return catalogue_of(business_id).local_date(timezone.now())
