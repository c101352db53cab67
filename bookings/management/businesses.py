from django.core.management import CommandError
from django.utils.translation import gettext as _

from bookings.errors import NotFound
from bookings.queries.catalogue import catalogue_by_slug
from bookings.scheduling.catalogue import Catalogue


def business_named(slug: str) -> Catalogue:
    """The catalogue for a command's SLUG argument."""
    try:
        return catalogue_by_slug(slug)
    except NotFound:
        message = _("There is no business “%(slug)s”. Create it with `creneau load FILE`.")
        raise CommandError(message % {"slug": slug}) from None
