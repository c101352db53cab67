from django.apps import AppConfig
from django.contrib.auth import signals
from django.utils.translation import gettext_lazy as _


class AuditConfig(AppConfig):
    name = "audit"
    verbose_name = _("Audit trail")

    def ready(self) -> None:
        from bookings.outbox import subscribe

        from . import reporting, sign_ins
        from .writing import AUDIT

        subscribe(AUDIT)
        reporting.register()
        signals.user_logged_in.connect(sign_ins.signed_in)
        signals.user_logged_out.connect(sign_ins.signed_out)
        signals.user_login_failed.connect(sign_ins.sign_in_failed)
