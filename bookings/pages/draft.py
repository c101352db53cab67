"""What a customer has entered so far. Each form sends all of it back, so the server remembers nothing."""

import re
import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from django.http import HttpRequest

from bookings.contacts import plain_text
from bookings.orders import YEARS, Terms

# Any other field, such as a code or the terms shown, counts for one request only.
_CARRIED = re.compile(
    r"visitor|idempotency_key|proof|challenge|contact|service|technician|notes|month|day|start|held_until|scope"
    r"|(answers|address|customer|recurrence|exceptions|wish)\..+"
)


def new_secret() -> str:
    return secrets.token_urlsafe(18)


class Draft:
    """Nothing here is trusted: a value that cannot be read counts as absent, and actions check the rest."""

    def __init__(self, values: Iterable[tuple[str, list[str]]] = ()) -> None:
        self._values = {name: [plain_text(value) for value in given] for name, given in values}

    @classmethod
    def posted(cls, request: HttpRequest) -> "Draft":
        return cls(request.POST.lists())

    def __getitem__(self, name: str) -> str:
        return next(reversed(self.all(name)), "")

    def __setitem__(self, name: str, value: str | list[str]) -> None:
        self._values[name] = value if isinstance(value, list) else [value]

    def all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def update(self, values: Mapping[str, str | list[str]]) -> None:
        for name, value in values.items():
            self[name] = value

    def names(self, prefix: str) -> list[str]:
        return [name for name in self._values if name.startswith(prefix)]

    def forget(self, *prefixes: str) -> None:
        self._values = {name: given for name, given in self._values.items() if not name.startswith(prefixes)}

    def carried(self, *, shown: Collection[str]) -> Iterator[tuple[str, str]]:
        """The hidden fields of a form whose visible ones are `shown`."""
        for name, given in self._values.items():
            if name not in shown and _CARRIED.fullmatch(name):
                yield from ((name, value) for value in given if value)

    @property
    def command(self) -> tuple[str, str]:
        """The button that was pressed, such as ("day", "2027-03-04")."""
        verb, _, argument = self["do"].partition(":")
        return verb, argument

    def integer(self, name: str) -> int | None:
        return int(self[name]) if re.fullmatch(r"[0-9]{1,9}", self[name]) else None

    def weekdays(self, name: str) -> frozenset[int]:
        return frozenset(day for day in range(7) if str(day) in self.all(name))

    @property
    def terms(self) -> Terms:
        price = self["terms.price"]
        return Terms(
            price=Decimal(price) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,6})?", price) else None,
            minutes=self.integer("terms.minutes"),
            sequence=self.integer("terms.sequence"),
            late={"True": True, "False": False}.get(self["terms.late"]),
            currency=self["terms.currency"],
            time_zone=self["terms.time_zone"],
        )


def read_day(text: str) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(text)
        return day if day.year in YEARS else None
    return None


def read_instant(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo and moment.year in YEARS else None
    return None
