import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandParser

from agent.conversations import start_conversation, take_turn
from agent.encoder import fetch_and_wait
from bookings.contacts import LANGUAGES
from bookings.errors import Problem
from bookings.management.businesses import business_named


class Command(BaseCommand):
    help = "Talk to a business's agent in the terminal. Bookings are real. Ctrl-D ends it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--language", choices=LANGUAGES, default="", help="The business's own by default.")

    def handle(self, *args: Any, slug: str, language: str, **options: Any) -> None:
        catalogue = business_named(slug)
        fetch_and_wait()
        started = start_conversation(catalogue, language=language)
        self._say(started.turn.reply)
        for text in self._typed():
            try:
                self._say(take_turn(catalogue.id, started.id, text=text).reply)
            except Problem as problem:
                self.stderr.write(problem.message)

    def _say(self, reply: str) -> None:
        if reply:
            self.stdout.write(f"{reply}\n\n")
            self.stdout.flush()

    def _typed(self) -> Iterator[str]:
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                if text := input("> " if sys.stdin.isatty() else "").strip():
                    yield text
