"""The month picker: the best slots, the days that have room, and one day's times."""

from calendar import Calendar
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from babel.dates import format_date, format_skeleton, get_day_names
from dateutil.relativedelta import relativedelta
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from bookings import wording
from bookings.actors import Actor
from bookings.orders import Move, Order
from bookings.queries.availability import free_slots, ranked_slots
from bookings.queries.full_days import working_days_for
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.wishes import Wish

from .draft import Draft, read_day, read_instant
from .fields import week

MONTH = relativedelta(months=1)
ANY_TIME = Wish()


@dataclass(frozen=True)
class Time:
    start: str
    day: str
    label: str
    chosen: bool


@dataclass(frozen=True)
class Day:
    """`label` is set only on a day that has room, or is `full` and can be waited for."""

    date: date
    label: str
    chosen: bool
    today: bool
    full: bool


@dataclass(frozen=True)
class Picker:
    best: Sequence[Time]
    month: str
    earlier: date | None
    later: date | None
    weekdays: Sequence[tuple[str, str]]
    weeks: Sequence[Sequence[Day | None]]
    has_full_days: bool
    day: str
    times: Sequence[tuple[str, Sequence[Time]]]


def turn_page(draft: Draft) -> None:
    """Applies a press on a day or on a month's arrow."""
    match draft.command:
        case "day", day:
            draft.update({"day": day, "month": ""})
        case "month", month:
            draft.update({"day": "", "month": month})


def build_picker(
    catalogue: Catalogue, wanted: Order | Move, actor: Actor, draft: Draft, window_minutes: int, wish: Wish = ANY_TIME
) -> Picker:
    """`wish` narrows the suggested times only."""
    today, locale = catalogue.local_date(timezone.now()), wording.locale(catalogue)
    horizon = today + timedelta(days=catalogue.policy.horizon_days)
    best = [slot.start for slot in ranked_slots(catalogue.id, wanted, wish, actor=actor)]
    asked = read_day(draft["day"]) or read_day(draft["month"]) or (catalogue.local_date(min(best)) if best else today)
    month = min(max(asked, today), horizon).replace(day=1)

    starts: defaultdict[date, list[datetime]] = defaultdict(list)
    last = month + MONTH - timedelta(days=1)
    for slot in free_slots(catalogue.id, wanted, month, last, actor=actor):
        starts[catalogue.local_date(slot.start)].append(slot.start)
    worked = working_days_for(catalogue, wanted, month, last, actor=actor) if isinstance(wanted, Order) else set()
    full = worked - set(starts)
    day = asked if asked in starts else min(starts, default=None)

    def time(start: datetime) -> Time:
        short_day = capfirst(format_skeleton("MMMEd", start, catalogue.zone, locale=locale))
        label = clock_or_window(catalogue, start, window_minutes)
        return Time(start.isoformat(), short_day, label, start == read_instant(draft["start"]))

    def cell(each: date) -> Day:
        label = wording.day(catalogue, each) if each in starts or each in full else ""
        return Day(each, label, each == day, each == today, each in full)

    short, wide = get_day_names("abbreviated", locale=locale), get_day_names("wide", locale=locale)
    rows = Calendar(locale.first_week_day).monthdatescalendar(month.year, month.month)
    parts = _by_part_of_day(catalogue, starts[day] if day else [])
    return Picker(
        best=[time(start) for start in best],
        month=capfirst(format_date(month, "LLLL y", locale)),
        earlier=month - MONTH if month > today else None,
        later=month + MONTH if month + MONTH <= horizon else None,
        weekdays=[(short[n].rstrip("."), wide[n]) for n in week(catalogue)],
        weeks=[[cell(each) if each.month == month.month else None for each in row] for row in rows],
        has_full_days=bool(full),
        day=capfirst(wording.day(catalogue, day)) if day else "",
        times=[(part, [time(start) for start in within]) for part, within in parts.items()],
    )


def clock_or_window(catalogue: Catalogue, start: datetime, window_minutes: int) -> str:
    bounds = sorted({start, start + timedelta(minutes=window_minutes)})
    return " – ".join(wording.clock(catalogue, bound) for bound in bounds)


def _by_part_of_day(catalogue: Catalogue, starts: list[datetime]) -> Mapping[str, list[datetime]]:
    parts = defaultdict(list)
    for start in starts:
        hour = start.astimezone(catalogue.zone).hour
        parts[_("Morning") if hour < 12 else _("Afternoon") if hour < 18 else _("Evening")].append(start)
    return parts
