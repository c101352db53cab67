"""The fields of a series: how often, how many visits, and what to do about each date that clashes."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from bookings import wording
from bookings.scheduling.catalogue import Catalogue, Service
from bookings.scheduling.recurrence import MonthlyBy, Recurrence, Unit
from bookings.scheduling.series import Occurrence

from .draft import Draft, read_day, read_instant
from .fields import Choice, Field, weekday_choices

RHYTHMS = {f"{weeks}w": Recurrence(interval=weeks) for weeks in (1, 2, 3, 4)} | {"1m": Recurrence(unit=Unit.MONTH)}
COUNTS = (*range(2, 25), 30, 40, 52)
USUAL_COUNT = 6
OPEN_ENDED = "open"
SKIP = "skip"


def rhythm_field(catalogue: Catalogue) -> Field:
    choices = [Choice(key, _rhythm_label(catalogue, rhythm)) for key, rhythm in RHYTHMS.items()]
    once = Choice("", _("Just once"))
    return Field("recurrence.every", _("How often"), "select", [once, *choices], refreshes=True, layout="half")


def _rhythm_label(catalogue: Catalogue, rhythm: Recurrence) -> str:
    weekly = ngettext("Every week", "Every %(n)d weeks", rhythm.interval) % {"n": rhythm.interval}
    label = weekly if rhythm.unit is Unit.WEEK else _("Every month")
    if percent := catalogue.discount_percent(rhythm):
        return _("%(rhythm)s (save %(percent)s%%)") % {"rhythm": label, "percent": wording.number(catalogue, percent)}
    return label


def rule_fields(catalogue: Catalogue, service: Service, rule: Recurrence, first: date) -> list[Field]:
    counts = [Choice(str(count), str(count)) for count in COUNTS] + [Choice(OPEN_ENDED, _("No end date"))]
    fields = [Field("recurrence.count", _("Number of visits"), "select", counts, refreshes=True, layout="half")]
    if rule.unit is Unit.MONTH:
        ways = [
            Choice(way, capfirst(wording.recurrence(replace(rule, monthly_by=way, count=None), first)))
            for way in MonthlyBy
        ]
        return [*fields, Field("recurrence.monthly_by", _("Which day"), "select", ways, refreshes=True)]
    if others := weekday_choices(catalogue, working_days(catalogue, service) - {first.weekday()}):
        fields.append(Field("recurrence.weekdays", _("Also on"), "checkbox", others, refreshes=True, layout="chips"))
    return fields


def working_days(catalogue: Catalogue, service: Service) -> frozenset[int]:
    return frozenset(day for each in catalogue.technicians_for(service) for day in range(7) if each.hours[day])


def read_recurrence(draft: Draft) -> Recurrence | None:
    rhythm = RHYTHMS.get(draft["recurrence.every"])
    if rhythm is None:
        return None
    count = draft.integer("recurrence.count")
    if count not in COUNTS:
        count = None if draft["recurrence.count"] == OPEN_ENDED else USUAL_COUNT
    if rhythm.unit is Unit.MONTH:
        by_date = draft["recurrence.monthly_by"] == MonthlyBy.DATE
        return replace(rhythm, count=count, monthly_by=MonthlyBy.DATE if by_date else MonthlyBy.WEEKDAY)
    return replace(rhythm, count=count, weekdays=draft.weekdays("recurrence.weekdays"))


def clash_fields(catalogue: Catalogue, clashes: Iterable[Occurrence], window_minutes: int) -> list[Field]:
    """Nothing is ticked beforehand, so that no date is moved or dropped without the customer's say."""
    fields = []
    for clash in clashes:
        choices = [Choice(SKIP, _("Skip this date"))]
        if other := clash.alternative:
            choices.insert(0, Choice(other.isoformat(), capfirst(wording.when(catalogue, other, window_minutes))))
        label = _("%(day)s is not free at that time") % {"day": capfirst(wording.day(catalogue, clash.day))}
        fields.append(Field(f"exceptions.{clash.day}", label, "radio", choices, required=True, layout="clash"))
    return fields


def drop_stale_exceptions(draft: Draft, fields: Iterable[Field]) -> None:
    """Keeps only the choices that these fields still offer."""
    kept = {each.name: draft[each.name] for each in fields if draft[each.name] in (one.value for one in each.choices)}
    draft.forget("exceptions.")
    draft.update(kept)


def read_exceptions(draft: Draft) -> dict[date, datetime | None]:
    exceptions = {}
    for name in draft.names("exceptions."):
        day, other = read_day(name.partition(".")[2]), read_instant(draft[name])
        if day and (other or draft[name] == SKIP):
            exceptions[day] = other
    return exceptions
