from typing import Any

from django.core.management import BaseCommand, CommandParser

from bookings.actions.api_keys import create_api_key
from bookings.actors import OPERATOR
from bookings.contacts import one_line
from bookings.management.businesses import business_named


class Command(BaseCommand):
    help = "Makes a staff API key and prints it. It cannot be shown again."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--name", default="", help="What the key is for, as the office will see it.")

    def handle(self, *args: Any, slug: str, name: str, **options: Any) -> None:
        business = business_named(slug)
        self.stdout.write(create_api_key(business_id=business.id, actor=OPERATOR, name=one_line(name)[:100]))
