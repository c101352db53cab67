"""How people become members, and what protects their sign-in."""

from django.conf import settings
from django.db import models

from bookings.tenancy.tables import TenantModel

from .businesses import Language
from .encrypted import EncryptedText
from .members import Membership
from .technicians import Technician


class Invitation(TenantModel):
    """Deleted once accepted or withdrawn. Its link is signed, so the table holds no secret."""

    email = models.EmailField()
    role = models.CharField(max_length=12, choices=Membership.Role)
    technician = models.ForeignKey(Technician, models.SET_NULL, null=True, related_name="+")
    language = models.CharField(max_length=2, choices=Language)
    expires_at = models.DateTimeField()
    sent_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "email"], name="invitation_once")]

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class SignInPolicy(TenantModel):
    second_factor_required = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business"], name="one_sign_in_policy")]

    def __str__(self) -> str:
        return f"Sign-in policy {self.pk}"


class SecondFactor(models.Model):
    """A user's authenticator app. Global, like their password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    secret = EncryptedText()
    # The 30-second step of the last code accepted. Only a later one is accepted again.
    last_step = models.BigIntegerField()
    recovery_digests = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Second factor {self.pk}"
