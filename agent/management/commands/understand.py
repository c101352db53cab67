import json
import sys
from datetime import date
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from agent.language.consent import judge_consent
from agent.language.lexicon import LANGUAGES, base_language
from agent.language.when import read_when


class Command(BaseCommand):
    help = (
        'Read JSON Lines {"text", "language", "today"} on standard input, and print the date, time and consent '
        "that the agent reads in each."
    )
    needs_database = False
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        for number, line in enumerate(sys.stdin.buffer, start=1):
            if not line.strip():
                continue
            try:
                text, language, today = _parse(line)
            except ValueError as error:
                raise CommandError(f"Line {number}: {error}") from error
            day, time = read_when(text, language=language, today=today).day_and_time()
            understood = {
                "date": day and day.isoformat(),
                "time": time and time.isoformat("minutes"),
                "consent": judge_consent(text, language=language),
            }
            self.stdout.write(json.dumps(understood))
            self.stdout.flush()


def _parse(line: bytes) -> tuple[str, str, date]:
    try:
        row = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON in UTF-8 ({error}).") from error
    if not isinstance(row, dict):
        raise ValueError('expected an object with "text", "language" and "today".')
    for key in ("text", "language", "today"):
        if not isinstance(row.get(key), str):
            raise ValueError(f'"{key}" is missing, or is not a string.')
    if row["language"].lower().replace("_", "-").partition("-")[0] not in LANGUAGES:
        raise ValueError(f'"language" must be one of: {", ".join(LANGUAGES)}.')
    try:
        today = date.fromisoformat(row["today"])
    except ValueError as error:
        raise ValueError('"today" must be a date such as 2027-03-02.') from error
    if not 1900 <= today.year < 2200:
        raise ValueError('"today" must be between the years 1900 and 2199.')
    return row["text"], base_language(row["language"]), today
