import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandParser

from agent.channels.choices import choices_of, chosen, unlisted
from agent.conversations import TurnRecord, start_conversation, take_turn
from agent.encoder import fetch_and_wait
from agent.exchange import Button
from agent.models import Message
from bookings.contacts import LANGUAGES
from bookings.errors import Problem
from bookings.management.businesses import business_named
from bookings.tenancy import scope


class Command(BaseCommand):
    help = "Talk to a business's agent in the terminal. Bookings are real. Ctrl-D ends it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--language", choices=LANGUAGES, default="", help="The business's own by default.")

    def handle(self, *args: Any, slug: str, language: str, **options: Any) -> None:
        catalogue = business_named(slug)
        fetch_and_wait()
        started = start_conversation(catalogue, language=language)
        choices = self._say(catalogue.id, started.turn)
        for text in self._typed():
            said = {"action": choice.action} if (choice := chosen(choices, text)) else {"text": text}
            try:
                choices = self._say(catalogue.id, take_turn(catalogue.id, started.id, **said))
            except Problem as problem:
                self.stderr.write(problem.message)

    def _say(self, business_id: int, turn: TurnRecord) -> list[Button]:
        """Returns the buttons, which a bare number presses."""
        with scope(business_id):
            message = Message.objects.filter(pk=turn.message_id or 0).first()
        if message:
            numbered = (f"{number}. {label}" for number, label in unlisted(message).items())
            self.stdout.write("\n".join((message.text, *numbered, "\n")))
            self.stdout.flush()
        return choices_of(message)

    def _typed(self) -> Iterator[str]:
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                if text := input("> " if sys.stdin.isatty() else "").strip():
                    yield text
