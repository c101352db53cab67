from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from bookings.actors import OPERATOR
from bookings.errors import Invalid
from bookings.management.businesses import business_named
from bookings.privacy.deletion import delete_business


class Command(BaseCommand):
    help = "Delete a business with all its data, for good. Its customers are not told."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--confirm", metavar="SLUG", default="", help="The same slug again.")

    def handle(self, *args: Any, slug: str, confirm: str, **options: Any) -> None:
        try:
            delete_business(business_id=business_named(slug).id, actor=OPERATOR, confirmation=confirm)
        except Invalid:
            raise CommandError(f"This cannot be undone. To go ahead, add --confirm {slug}") from None
        self.stdout.write(f"{slug} is deleted.")
