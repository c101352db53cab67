from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from bookings.accounts.operator import first_login_token, has_operator


class Command(BaseCommand):
    help = "Prints a link that creates the operator's login. Prints nothing once there is one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not has_operator():
            self.stdout.write("Create your login, then your first business, with this link (good for a day):")
            self.stdout.write(f"  {settings.PUBLIC_URL}/admin/welcome/{first_login_token()}/")
