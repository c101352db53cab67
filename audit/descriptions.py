"""Entries as people read them, in the active language. What has no wording, from a newer release, is still shown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from bookings import wording
from bookings.actors import ActorKind
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .models import Entry
from .subjects import Lookups, look_up
from .titles import CHANNELS, TITLES
from .vocabulary import CODES, LABELS, OTHER, PEOPLE, UNSAID, field_name


@dataclass(frozen=True)
class Description:
    """`subject` is the name of the customer, the service or whatever else it is about."""

    who: str
    what: str
    subject: str
    channel: str
    reference: str
    details: tuple[str, ...]


def describe(catalogue: Catalogue, entries: Sequence[Entry]) -> list[Description]:
    with scope(catalogue.id):
        lookups = look_up(entries)
    return [
        Description(
            who=actor_of(entry),
            what=title_of(entry.kind),
            subject=found.subject,
            channel=channel_of(entry),
            # A conversation's is an id that nobody ever sees.
            reference="" if entry.kind.startswith("conversation.") else str(entry.data.get("reference", "")),
            details=tuple(_Details(catalogue, entry, found)),
        )
        for entry, found in zip(entries, lookups, strict=True)
    ]


def title_of(kind: str) -> str:
    subject, _dot, verb = kind.partition(".")
    return str(TITLES.get(kind) or _pair(_spaced(subject), _spaced(verb)))


def channel_of(entry: Entry) -> str:
    return str(CHANNELS.get(entry.channel, entry.channel))


def actor_of(entry: Entry) -> str:
    match entry.actor_kind:
        case ActorKind.CUSTOMER:
            return _("Customer")
        case ActorKind.USER:
            return entry.actor_name or _("Former member")
        case ActorKind.API_KEY:
            return (capfirst(_("API key")) + " " + entry.actor_name).strip()
    return "Créneau"


@dataclass(frozen=True)
class _Details:
    catalogue: Catalogue
    entry: Entry
    found: Lookups

    def __iter__(self) -> Iterator[str]:
        data = self.entry.data
        yield from self._facts(data)
        if isinstance(changes := data.get("changes"), dict):
            # An end that moved with its start says nothing more.
            for key in sorted(changes.keys() - ({"end"} if "start" in changes else set()), key="start".__ne__):
                steps = changes[key] if isinstance(changes[key], list) else [changes[key]]
                yield _pair(self._label(key), " → ".join(self._value(key, step) or "–" for step in steps))
        if isinstance(override := data.get("override"), dict):
            # Only an entry from an early release holds its reason.
            yield _pair(_("override"), override.get("reason") or self.found.reason or _("its reason has been erased"))
            yield from self._facts({key: value for key, value in override.items() if key != "reason"})
        if data.get("late"):
            yield _("After the deadline for changes")
        if data.get("notify") is False and "sequence" in data and "series_id" not in data:
            yield _("Without telling the customer")

    def _facts(self, data: dict[str, Any]) -> Iterator[str]:
        for key in sorted(data, key=lambda key: (key != "service", key != "start")):
            if key not in UNSAID and (key in PEOPLE or not key.endswith("_id")) and data[key] not in (None, "", []):
                yield _pair(self._label(key), self._value(key, data[key]))

    def _label(self, key: str) -> object:
        if key in PEOPLE:
            return wording.technician_label(self.catalogue)
        return LABELS.get(key, _spaced(key))

    def _value(self, key: str, value: Any) -> str:
        if isinstance(value, list):
            if key.endswith("_ids"):
                return str(len(value))
            return ", ".join(dict.fromkeys(self._value(key, each) for each in value))
        if isinstance(value, bool):
            return _("Yes") if value else _("No")
        # Another application may use a key of the same name for something else.
        with suppress(ArithmeticError, LookupError, TypeError, ValueError):
            return str(self._worded(key, value))
        if value is not None and (key in PEOPLE or key in ("service", "room")):
            return _("since deleted")
        return "" if value is None else str(value)

    def _worded(self, key: str, value: Any) -> object:
        catalogue, kind = self.catalogue, self.entry.kind
        if codes := CODES.get(f"{kind}:{key}") or CODES.get(key):
            return codes.get(value, OTHER)
        match key:
            case "start" | "end":
                return wording.when(catalogue, datetime.fromisoformat(value), year=True)
            case "day" | "from_day" | "until" | "gaps" | "first" | "last":
                return wording.day(catalogue, date.fromisoformat(value), year=True)
            case "price" | "amount":
                return wording.money(catalogue, Decimal(value), self.found.currency)
            case "crew" | "technician":
                return catalogue.technician_by_key[value].name
            case "technician_id":
                return catalogue.technician_by_id[value].name
            case "service":
                return wording.text(catalogue.service_by_key[value].name)
            case "room":
                return wording.text(catalogue.room_by_key[value].name)
            case "fields":
                return field_name(kind, value) or _spaced(value)
        raise KeyError(key)


def _pair(label: object, value: object) -> str:
    return _("%(label)s: %(value)s") % {"label": capfirst(str(label)), "value": value}


def _spaced(name: object) -> str:
    return str(name).replace("_", " ")
