from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from bookings.actions.catalogue import save_catalogue
from bookings.actors import OPERATOR
from bookings.catalogue_file import BadFile, read_catalogue


class Command(BaseCommand):
    help = "Creates or updates a business from a TOML or JSON file. What the file omits is archived."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            catalogue = read_catalogue(file)
        except BadFile as faults:
            heading = _("Nothing was loaded from %(file)s.") % {"file": file}
            raise CommandError(f"{heading}\n{faults}") from None
        _business_id, created = save_catalogue(catalogue=catalogue, actor=OPERATOR)
        done = _("Created %(slug)s.") if created else _("Updated %(slug)s.")
        self.stdout.write(done % {"slug": catalogue.slug})
