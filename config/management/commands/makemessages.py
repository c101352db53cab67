from contextlib import chdir
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.core.management.commands import makemessages

from config import catalogues, translations


class Command(makemessages.Command):
    help = "Update and compile the French catalogues. A string goes to the nearest locale/ folder above its file."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--check", action="store_true", help="write nothing; fail on a missing or faulty text")

    def handle(self, *args: Any, **options: Any) -> None:
        with chdir(catalogues.ROOT):
            extracted = self._extract(options)
            translated = {path: translations.read(path) for path in extracted}
            if options["check"]:
                if faults := list(translations.faults(extracted, translated)):
                    raise CommandError("\n".join(["The translations need work:", *faults]))
                return
            for path, messages in extracted.items():
                if messages or path.exists():
                    # A text that has moved to another area keeps its translation.
                    translations.write(path, messages, known=[translated[path], *translated.values()])
            catalogues.compile_stale()

    def _extract(self, options: dict[str, Any]) -> dict[Path, translations.Messages]:
        """The messages that each catalogue should hold."""
        for package in catalogues.PACKAGES:
            Path(package, "locale").mkdir(parents=True, exist_ok=True)
        try:
            super().handle(**options | {"locale": [translations.LANGUAGE], "keep_pot": True, "verbosity": 0})
            return {
                folder / translations.LANGUAGE / "LC_MESSAGES/django.po": translations.read(folder / "django.pot")
                for folder in catalogues.locale_folders(Path())
            }
        finally:
            self.remove_potfiles()

    def find_files(self, root: str) -> list[makemessages.TranslatableFile]:
        folders = {folder.parent: folder for folder in catalogues.locale_folders()}
        find = super().find_files
        files = [file for package in catalogues.PACKAGES for file in find(package)]
        for file in files:
            # Django compares paths as text, and would file templates/booking_form/ under templates/booking/locale/.
            nearest = next(parent for parent in Path(file.path).absolute().parents if parent in folders)
            file.locale_dir = str(folders[nearest])
        return files

    def write_po_file(self, potfile: str, locale: str) -> None:
        """Left to handle(): msgmerge would guess at translations and stamp the date."""
