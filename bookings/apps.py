from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class BookingsConfig(AppConfig):
    name = "bookings"
    verbose_name = _("Bookings")

    def ready(self) -> None:
        from .actions import holds, series, waitlist
        from .messaging import subscribers as messages
        from .outbox import subscribe

        subscribe(holds.EXPIRY, series.EXTENSION, waitlist.OFFERS, *messages.ALL)
