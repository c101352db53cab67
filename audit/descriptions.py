"""Entries as people read them, in the active language. A kind or a key that is unknown here is still shown."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.apps import apps
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Model
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from bookings import wording
from bookings.actors import ActorKind
from bookings.models.messages import Kind
from bookings.scheduling.catalogue import Catalogue

from .models import Entry
from .titles import CHANNELS, TITLES, VERBS

_LABELS = {
    "booking_ids": gettext_lazy("bookings"),
    "cause": gettext_lazy("cause"),
    "count": pgettext_lazy("audit", "number"),
    "day": gettext_lazy("day"),
    "end": gettext_lazy("end"),
    "fields": gettext_lazy("fields"),
    "from_day": pgettext_lazy("audit", "from"),
    "gaps": gettext_lazy("dates without a visit"),
    "hours": gettext_lazy("hours"),
    "message": gettext_lazy("message"),
    "minutes": gettext_lazy("minutes"),
    "new_customers": gettext_lazy("new customers"),
    "phone": gettext_lazy("phone"),
    "price": gettext_lazy("price"),
    "reason": gettext_lazy("reason"),
    "room": gettext_lazy("room"),
    "rules": gettext_lazy("rules set aside"),
    "service": gettext_lazy("service"),
    "start": gettext_lazy("start"),
    "tool": gettext_lazy("tool"),
    "until": pgettext_lazy("audit", "until"),
}
_RULES = {
    "hours": gettext_lazy("working hours"),
    "grid": gettext_lazy("usual start times"),
    "notice": gettext_lazy("notice"),
    "horizon": gettext_lazy("booking horizon"),
    "area": gettext_lazy("service area"),
    "travel": gettext_lazy("driving time"),
}
_UNSAID = frozenset({"reference", "sequence", "notify", "late", "new_customer", "changes", "override"})


@dataclass(frozen=True)
class Description:
    who: str
    what: str
    channel: str
    reference: str
    details: tuple[str, ...]


def describe(catalogue: Catalogue, entry: Entry) -> Description:
    return Description(
        who=actor_of(entry),
        what=title_of(entry.kind),
        channel=channel_of(entry),
        reference=str(entry.data.get("reference", "")),
        details=tuple(_Details(catalogue, entry)),
    )


def title_of(kind: str) -> str:
    if kind in TITLES:
        return str(TITLES[kind])
    subject, _dot, verb = kind.partition(".")
    model = _model_of(subject)
    return _pair(model._meta.verbose_name if model else _spaced(subject), VERBS.get(verb, _spaced(verb)))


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

    def __iter__(self) -> Iterator[str]:
        data = self.entry.data
        yield from self._facts(data)
        if isinstance(changes := data.get("changes"), dict):
            # An end that moved with its start says nothing more.
            for key in sorted(changes.keys() - ({"end"} if "start" in changes else set()), key="start".__ne__):
                steps = changes[key] if isinstance(changes[key], list) else [changes[key]]
                yield _pair(self._label(key), " → ".join(self._value(key, step) or "–" for step in steps))
        if isinstance(override := data.get("override"), dict):
            yield _pair(_("override"), override.get("reason", ""))
            yield from self._facts({key: value for key, value in override.items() if key != "reason"})
        if data.get("late"):
            yield _("After the deadline for changes")
        if data.get("notify") is False and "sequence" in data and "series_id" not in data:
            yield _("Without telling the customer")

    def _facts(self, data: dict[str, Any]) -> Iterator[str]:
        for key in sorted(data, key=lambda key: (key != "service", key != "start")):
            if key not in _UNSAID and not key.endswith("_id") and data[key] not in (None, "", []):
                yield _pair(self._label(key), self._value(key, data[key]))

    def _label(self, key: str) -> object:
        if key in ("crew", "technician"):
            return wording.technician_label(self.catalogue)
        return _LABELS.get(key, _spaced(key))

    def _value(self, key: str, value: Any) -> str:
        if isinstance(value, list):
            return str(len(value)) if key.endswith("_ids") else ", ".join(self._value(key, each) for each in value)
        if isinstance(value, bool):
            return _("Yes") if value else _("No")
        # Another application may use a key of the same name for something else.
        with suppress(ArithmeticError, LookupError, TypeError, ValueError):
            return str(self._worded(key, value))
        return "" if value is None else _spaced(value) if key == "fields" else str(value)

    def _worded(self, key: str, value: Any) -> object:
        catalogue = self.catalogue
        match key:
            case "start" | "end":
                return wording.when(catalogue, datetime.fromisoformat(value), year=True)
            case "day" | "from_day" | "until" | "gaps":
                return wording.day(catalogue, date.fromisoformat(value), year=True)
            case "price":
                return wording.money(catalogue, Decimal(value))
            case "crew" | "technician":
                return catalogue.technician_by_key[value].name
            case "service":
                return wording.text(catalogue.service_by_key[value].name)
            case "room":
                return wording.text(catalogue.room_by_key[value].name)
            case "rules":
                return _RULES[value]
            case "message":
                return Kind(value).label
            case "fields":
                return _field_name(self.entry.kind, value)
        raise KeyError(key)


def _field_name(kind: str, name: str) -> object:
    """A change to the business may name one of its tables in place of a field."""
    if model := _model_of(kind.partition(".")[0]):
        with suppress(FieldDoesNotExist, AttributeError):
            return model._meta.get_field(name).verbose_name  # type: ignore[union-attr]
    if table := _model_of(name.removeprefix("all_")):
        return table._meta.verbose_name_plural
    raise KeyError(name)


def _model_of(subject: str) -> type[Model] | None:
    name = subject.replace("_", "")
    names = {name, name.removesuffix("s"), f"{name}ship"}
    return next((model for model in apps.get_models() if model._meta.model_name in names), None)


def _pair(label: object, value: object) -> str:
    return _("%(label)s: %(value)s") % {"label": capfirst(str(label)), "value": value}


def _spaced(name: object) -> str:
    return str(name).replace("_", " ")
