"""How a business's customer pages look, and which sites may show them."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from bookings.tenancy.tables import TenantModel

DEFAULT_COLOUR = "#17695b"
COLOUR = re.compile(r"\A#[0-9a-fA-F]{6}\Z")
# These go into a Content-Security-Policy header, so nothing but an origin may pass.
ORIGIN = re.compile(r"\Ahttps?://(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?\Z")
MOST_SITES = 20


def validate_sites(sites: str) -> None:
    if len(sites.split()) > MOST_SITES:
        raise ValidationError(gettext("List %(most)d sites at most.") % {"most": MOST_SITES})
    for site in sites.split():
        if not ORIGIN.match(site):
            message = gettext("“%(site)s” is not the address of a site. Write it like https://www.example.com.")
            raise ValidationError(message % {"site": site})


class Appearance(TenantModel):
    """The logo is kept here, as WebP, so that web processes share no disk."""

    colour = models.CharField(
        _("colour"),
        max_length=7,
        default=DEFAULT_COLOUR,
        validators=[RegexValidator(COLOUR, _("Write the colour like #17695b."))],
    )
    logo = models.BinaryField(_("logo"), default=b"", blank=True)
    allowed_sites = models.TextField(_("sites that may show your pages"), blank=True, validators=[validate_sites])

    class Meta:
        verbose_name = _("appearance")
        verbose_name_plural = _("appearance")
        constraints = [models.UniqueConstraint(fields=["business"], name="one_appearance_a_business")]

    def __str__(self) -> str:
        return gettext("Booking page")
