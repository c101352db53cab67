from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser

from bookings.accounts.second_factor import turn_off
from bookings.actors import OPERATOR


class Command(BaseCommand):
    help = "Turns off two-step sign-in for someone who has lost both their phone and their recovery codes."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise CommandError(f"There is no user named {username}.")
        if not turn_off(user, OPERATOR):
            raise CommandError(f"{username} does not use two-step sign-in.")
        self.stdout.write(f"{username} can now sign in with their password alone.")
