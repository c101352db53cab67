"""The trail as JSON Lines. A line holds all that its hash covers, so an export can be checked without the database."""

import json
from collections.abc import Iterator

from .chain import content, entries
from .models import Entry
from .writing import write_due_entries


def json_lines(business_id: int) -> Iterator[str]:
    """Writes the entries still due, then yields every entry as a line that ends in a newline. Needs no scope."""
    write_due_entries(business_id)
    return map(_line, entries(business_id))


def _line(entry: Entry) -> str:
    line = json.dumps({**content(entry), "hash": entry.hash}, ensure_ascii=False)
    # JSON allows these unescaped, but many readers would end the line at them.
    return line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085") + "\n"
