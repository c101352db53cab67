from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from bookings.contacts import PostalAddress, name_key
from bookings.tenancy.tables import TenantModel

from .businesses import Language
from .fields import new_token


class NameKey(models.TextField):
    """The name without case or accents. PostgreSQL cannot derive it without an extension."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        key = name_key(model_instance.name)
        setattr(model_instance, self.attname, key)
        return key


class Customer(TenantModel):
    """The person served. Phone and e-mail are not unique: a parent books for two children."""

    class Channel(models.TextChoices):
        EMAIL = "email", _("E-mail")
        SMS = "sms", _("SMS")

    name = models.CharField(_("name"), max_length=200)
    name_key = NameKey(editable=False)
    phone = models.CharField(_("phone"), max_length=20, blank=True)
    email = models.EmailField(_("e-mail"), blank=True)
    language = models.CharField(_("language"), max_length=2, choices=Language)
    preferred_channel = models.CharField(_("preferred channel"), max_length=10, choices=Channel, default=Channel.EMAIL)
    birth_date = models.DateField(_("date of birth"), null=True, blank=True)
    notes = models.TextField(_("notes"), blank=True)
    blocked = models.BooleanField(_("blocked from booking online"), default=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("customer")
        verbose_name_plural = _("customers")
        indexes = [
            models.Index(fields=["business", "name_key"], name="customer_by_name"),
            models.Index(fields=["business", "phone"], name="customer_by_phone"),
            models.Index(fields=["business", "email"], name="customer_by_email"),
        ]

    def __str__(self) -> str:
        return self.name


class Address(TenantModel):
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="addresses", verbose_name=_("customer"))
    line = models.CharField(_("street address"), max_length=200)
    postcode = models.CharField(_("postcode"), max_length=16)
    city = models.CharField(_("city"), max_length=100, blank=True)
    access_notes = models.TextField(_("access notes"), blank=True)

    class Meta:
        verbose_name = _("address")
        verbose_name_plural = _("addresses")
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.postal)

    @property
    def postal(self) -> PostalAddress:
        return PostalAddress(self.line, self.postcode, self.city)


class Verification(TenantModel):
    """A code sent to a contact on record. `destination` is empty when nobody has the contact that was given."""

    token = models.CharField(max_length=40, default=new_token)
    destination = models.CharField(max_length=254, blank=True)
    code = models.CharField(max_length=6)
    language = models.CharField(max_length=2, choices=Language)
    tries = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    verified_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["business", "destination", "created_at"], name="verification_by_destination")]
        constraints = [models.UniqueConstraint(fields=["business", "token"], name="verification_token")]

    def __str__(self) -> str:
        return f"Verification {self.pk}"
