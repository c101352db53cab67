from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from audit.chain import Head, verify
from audit.writing import write_due_entries
from bookings.management.businesses import business_named
from bookings.models import Business


class Command(BaseCommand):
    help = "Checks that no audit entry has been altered or removed, and prints each chain's head."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["verify"])
        parser.add_argument("slug", nargs="?", help="One business; by default, all of them.")
        parser.add_argument("--head", metavar="NUMBER:HASH", help="A head noted earlier, which the chain must contain.")

    def handle(self, *args: Any, slug: str | None, head: str | None, **options: Any) -> None:
        known = None if head is None else self._known(head, slug)
        businesses = Business.objects.filter(pk=business_named(slug).id) if slug else Business.objects.order_by("slug")
        broken = []
        for business in businesses:
            write_due_entries(business.pk)
            verdict = verify(business.pk, known)
            for line in verdict.faults or [_("Intact. Head: %(head)s") % {"head": verdict.head}]:
                self.stdout.write(f"{business.slug}: {line}")
            if verdict.faults:
                broken.append(business.slug)
        if broken:
            raise CommandError(_("The audit trail has been tampered with: %(slugs)s.") % {"slugs": ", ".join(broken)})

    def _known(self, head: str, slug: str | None) -> Head:
        if not slug:
            raise CommandError(_("A head belongs to one business. Give its slug too."))
        try:
            return Head.parse(head)
        except ValueError:
            raise CommandError(_("Write the head as NUMBER:HASH, as this command prints it.")) from None
