"""Form fields as data. Actions do the validating, and a field is named after the key of their error for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from babel.dates import get_day_names
from django.http import HttpResponse

from bookings import wording
from bookings.errors import Invalid, Problem
from bookings.scheduling.catalogue import Catalogue

from .draft import Draft, new_secret
from .site import Site


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    note: str = ""


@dataclass(frozen=True)
class Field:
    """`type` is an input's, or "select" or "textarea". A change to a field that `refreshes` redraws the page."""

    name: str
    label: str
    type: str = "text"
    choices: Sequence[Choice] = ()
    hint: str = ""
    attributes: Mapping[str, object] | None = None
    required: bool = False
    refreshes: bool = False
    layout: str = ""
    values: Sequence[str] = ()
    error: str = ""


def render_form(
    site: Site,
    template: str,
    draft: Draft,
    groups: Mapping[str, Sequence[Field]],
    problem: Problem | None = None,
    **context: object,
) -> HttpResponse:
    """Shows each group of fields filled in from the draft, and carries the rest of the draft hidden."""
    draft["idempotency_key"] = draft["idempotency_key"] or new_secret()
    errors = problem.errors if isinstance(problem, Invalid) else {}
    filled = {
        group: [replace(each, values=draft.all(each.name), error=errors.get(each.name, "")) for each in fields]
        for group, fields in groups.items()
    }
    shown = [field for fields in filled.values() for field in fields]
    form = {
        "fields": filled,
        "faulty": [field for field in shown if field.error],
        "carried": list(draft.carried(shown={field.name for field in shown})),
        "path": site.request.path,
        "focus": "problem" if problem else _focus_after(draft.command[0]),
    }
    return site.render(template, form | context, problem)


def _focus_after(verb: str) -> str:
    """Where the keyboard and the screen reader carry on from."""
    return {"": "", "stay": "", "day": "times", "month": "month"}.get(verb, "title")


def week(catalogue: Catalogue) -> list[int]:
    """The weekdays in the order of the reader's calendar."""
    first = wording.locale(catalogue).first_week_day
    return [(first + offset) % 7 for offset in range(7)]


def weekday_choices(catalogue: Catalogue, among: frozenset[int]) -> list[Choice]:
    names = get_day_names("wide", locale=wording.locale(catalogue))
    return [Choice(str(day), names[day].capitalize()) for day in week(catalogue) if day in among]
