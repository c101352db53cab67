import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from bookings.models import Business
from config.backup import archive, keys, schema
from config.backup.restoring import restore
from config.database import database_running
from config.local.home import prepare_home
from config.local.locks import Lock


class Command(BaseCommand):
    help = "Fill an empty database from a backup of this release or an earlier one. All or nothing."
    # It checks the file first, and must not find the schema migrated past the backup's.
    needs_database = False
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a file from `creneau backup`; - for standard input")
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--check", action="store_true", help="only check that the file is whole")
        mode.add_argument("--print-key", action="store_true", help="only print the secret key that the file holds")
        mode.add_argument(
            "--lose-credentials", action="store_true", help="go ahead without the SECRET_KEY that it was made under"
        )

    def handle(self, *args: Any, file: str, check: bool, print_key: bool, lose_credentials: bool, **_: Any) -> None:
        with _opened(file) as backup:
            manifest, rows = archive.verify(backup)
            if print_key:
                if not manifest.secret_key:
                    raise CommandError("The backup does not hold its secret key.")
                self.stdout.write(manifest.secret_key)
                return
            migrations = schema.migrations_of(manifest)
            description = f"{rows:,} rows, saved at {manifest.made_at} by Créneau {manifest.version}"
            if check:
                self.stdout.write(f"The backup is whole: {description}.")
                return
            new_key = keys.key_to_adopt(manifest, lose_credentials=lose_credentials)
            with _up_kept_out(), database_running():
                restore(backup, migrations, new_key)
                businesses = Business.objects.count()
        self.stdout.write(f"Restored {businesses} business{'' if businesses == 1 else 'es'}: {description}.")
        if new_key:
            self.stdout.write(f"Its secret key is now in {settings.CRENEAU_HOME / 'secret_key'}")


@contextmanager
def _opened(name: str) -> Iterator[IO[bytes]]:
    """A backup is read twice, so one that comes through a pipe is kept in a nameless file."""
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        if file.isatty():
            raise CommandError("Name a file, or redirect standard input.")
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy


@contextmanager
def _up_kept_out() -> Iterator[None]:
    """Its processes would go on with the key that they have read, and with a schema that is about to change."""
    if not settings.EMBEDDED_DATABASE:
        yield
        return
    prepare_home(settings.CRENEAU_HOME)
    with Lock(settings.CRENEAU_HOME / "up.lock") as up:
        if not up.take(wait=0.5):
            raise CommandError(f"`creneau up` is running on {settings.CRENEAU_HOME}. Stop it, or use a new folder.")
        yield
