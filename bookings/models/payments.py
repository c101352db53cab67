"""Money received. Créneau records it and moves none."""

from django.db import models
from django.db.models import Q
from django.utils.translation import pgettext_lazy

from bookings.tenancy.tables import TenantModel

from .bookings import Booking
from .fields import ExactDecimal


class Payment(TenantModel):
    """A refund has a negative amount. `tax` is the part of the amount that is tax. Voiding deletes nothing."""

    class Method(models.TextChoices):
        CARD = "card", pgettext_lazy("payment method", "Card")
        CASH = "cash", pgettext_lazy("payment method", "Cash")
        CHEQUE = "cheque", pgettext_lazy("payment method", "Cheque")
        TRANSFER = "transfer", pgettext_lazy("payment method", "Bank transfer")
        INSURANCE = "insurance", pgettext_lazy("payment method", "Insurance")
        VOUCHER = "voucher", pgettext_lazy("payment method", "Voucher")
        OTHER = "other", pgettext_lazy("payment method", "Other")

    booking = models.ForeignKey(Booking, models.RESTRICT, related_name="payments")
    amount = ExactDecimal()
    tax = ExactDecimal()
    tax_percent = ExactDecimal()
    # The part of a refund that returned what had been paid above the price.
    overpaid = ExactDecimal(default=0, db_default=0)
    currency = models.CharField(max_length=3)
    method = models.CharField(max_length=16, choices=Method)
    received_on = models.DateField()
    note = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    voided_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["business", "received_on", "id"], name="payment_by_day")]
        constraints = [models.CheckConstraint(condition=~Q(amount=0), name="payment_is_not_nothing")]

    def __str__(self) -> str:
        return f"Payment {self.pk}"
