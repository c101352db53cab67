import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.management import BaseCommand, CommandError, CommandParser

from config.backup.saving import save
from config.database import database_running, require_existing


class Command(BaseCommand):
    help = "Write every business and user to one file, as they are at one instant. Créneau may keep running."
    # It must find the schema as it is: the backup that matters most is the one before an upgrade.
    needs_database = False
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a new file, such as creneau.backup; - for standard output")
        parser.add_argument("--without-key", action="store_true", help="leave the generated secret key out")

    def handle(self, *args: Any, file: str, without_key: bool, **options: Any) -> None:
        require_existing()
        with _standard_output() if file == "-" else _new_file(Path(file)) as output, database_running():
            saved = save(output, with_key=not without_key)
        businesses = f"{saved.businesses} business{'' if saved.businesses == 1 else 'es'}"
        key = "holds the secret key" if saved.holds_key else "does not hold SECRET_KEY, which a restore needs"
        report = f"Backed up {businesses}. The backup {key}. Keep it private."
        print(report, file=sys.stderr if file == "-" else sys.stdout)


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    if sys.stdout.isatty():
        raise CommandError("A backup is not text. Name a file, or redirect standard output.")
    yield sys.stdout.buffer
    sys.stdout.buffer.flush()


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """With mode 600. It takes its name only when it is whole and on the disk."""
    if os.path.lexists(path):
        raise CommandError(f"{path} exists, and a backup never overwrites. Name a new file.")
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    except OSError as error:
        raise CommandError(f"Cannot write to {path.parent}: {error.strerror}") from error
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(draft).rename(path)
    finally:
        Path(draft).unlink(missing_ok=True)
