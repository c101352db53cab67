"""Who may act for a business."""

import hashlib
import secrets

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from bookings.tenancy.constraints import SameBusiness
from bookings.tenancy.tables import TenantModel

from .businesses import Business
from .technicians import Technician


class Membership(models.Model):
    """Global, because it is how a signed-in user finds their businesses."""

    class Role(models.TextChoices):
        OWNER = "owner", _("Owner")
        MANAGER = "manager", _("Manager")
        OFFICE = "office", _("Office")
        TECHNICIAN = "technician", _("Technician")

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships", verbose_name=_("user")
    )
    business = models.ForeignKey(Business, models.CASCADE, related_name="memberships", verbose_name=_("business"))
    role = models.CharField(_("role"), max_length=12, choices=Role)
    technician = models.ForeignKey(
        Technician, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("technician")
    )

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        constraints = [
            models.UniqueConstraint(fields=["user", "business"], name="membership_once"),
            SameBusiness(field="technician", name="membership_technician_same_business"),
        ]

    def __str__(self) -> str:
        return self.user.get_username()

    @property
    def manages(self) -> bool:
        """Whether they may change the catalogue and read the business's figures."""
        return self.role in (self.Role.OWNER, self.Role.MANAGER)


API_KEY_PREFIX = "crk_"


def new_api_key() -> str:
    return API_KEY_PREFIX + secrets.token_urlsafe(32)


def key_digest(key: str) -> str:
    """A key is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


class ApiKey(TenantModel):
    """Only a hash is kept. A key with a `member` is that person's own, and has their role."""

    name = models.CharField(_("name"), max_length=100, blank=True)
    prefix = models.CharField(_("begins with"), max_length=12, editable=False)
    digest = models.CharField(max_length=64, editable=False)
    member = models.ForeignKey(
        Membership, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("member")
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
        constraints = [
            models.UniqueConstraint(fields=["business", "digest"], name="api_key_digest"),
            SameBusiness(field="member", name="api_key_member_same_business"),
        ]

    def __str__(self) -> str:
        return self.name or self.prefix
