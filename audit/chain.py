"""Each entry's hash covers its content and the hash before it, so nothing can change without a trace."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from bookings.models import Event
from bookings.outbox.owed import is_owed
from bookings.tenancy import scope

from .models import Entry

SUBSCRIBER = "audit"
_PAGE = 2000
_HASHED = (
    *("business_id", "number", "event_id", "kind", "subject_id", "booking_id", "customer_id"),
    *("actor_kind", "actor_id", "actor_name", "channel", "data", "previous_hash"),
)


@dataclass(frozen=True)
class Head:
    """The last entry of a chain. Kept outside the database, it vouches for every entry up to it."""

    number: int = 0
    hash: str = "0" * 64

    def __str__(self) -> str:
        return f"{self.number}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> "Head":
        if not (found := re.fullmatch(r"(\d{1,18}):([0-9a-f]{64})", text.strip())):
            raise ValueError(text)
        return cls(int(found[1]), found[2])


@dataclass(frozen=True)
class Verdict:
    head: Head
    faults: tuple[str, ...]


def content(entry: Entry) -> dict[str, Any]:
    at = entry.at.astimezone(UTC).isoformat(timespec="microseconds")
    return {"at": at, **{name: getattr(entry, name) for name in _HASHED}}


def digest(entry: Entry) -> str:
    return hashlib.sha256(json.dumps(content(entry), sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def chain_head(business_id: int) -> Head:
    with scope(business_id):
        return last_link()


def last_link() -> Head:
    """Needs a scope."""
    return Head(*Entry.objects.order_by("-number").values_list("number", "hash").first() or ())


def entries(business_id: int) -> Iterator[Entry]:
    """In the chain's order, with no transaction open while the caller works."""
    after = -1
    while True:
        with scope(business_id):
            page = list(Entry.objects.filter(number__gt=after).order_by("number")[:_PAGE])
        yield from page
        if len(page) < _PAGE:
            return
        after = page[-1].number


def verify(business_id: int, known: Head | None = None) -> Verdict:
    faults, head = [], Head()
    met_known = known in (None, head)
    for entry in entries(business_id):
        if entry.number != head.number + 1:
            gap = {"first": head.number, "next": entry.number}
            faults.append(_("Entries are missing between %(first)d and %(next)d.") % gap)
        elif entry.previous_hash != head.hash:
            faults.append(_("Entry %(number)d does not follow from the one before it.") % {"number": entry.number})
        if digest(entry) != entry.hash:
            faults.append(_("Entry %(number)d has been altered.") % {"number": entry.number})
        head = Head(entry.number, entry.hash)
        met_known = met_known or head == known
    if not met_known:
        faults.append(_("The chain does not contain the head %(head)s: it was cut or rewritten.") % {"head": known})
    if lost := _events_without_entry(business_id):
        faults.append(_("Events with no entry, and none on its way: %(count)d.") % {"count": lost})
    return Verdict(head, tuple(faults))


def _events_without_entry(business_id: int) -> int:
    """Shows a cut-off tail without a known head, unless its events were removed too."""
    with scope(business_id):
        written = Entry.objects.filter(event_id=OuterRef("pk"))
        return Event.objects.filter(~Exists(written), ~is_owed(business_id, SUBSCRIBER)).count()
