"""Working hours as they stood on each day, whatever the catalogue says today."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from zoneinfo import ZoneInfo

from django.utils import timezone

from bookings.models import Booking
from bookings.models.technicians import PastHours
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import ONE_DAY, Shift, Span, days_between, instant, public_holidays, wall_time


def hours_as_they_stand(catalogue: Catalogue, until: date) -> list[PastHours]:
    """Unsaved. Someone archived has a row too, with no hours, so that every period has rows."""
    country, region = (catalogue.country, catalogue.region) if catalogue.public_holidays else ("", "")
    return [
        PastHours(
            technician_id=technician.id,
            until=until,
            week=[[] if technician.archived else [[each.start, each.end] for each in day] for day in technician.hours],
            time_zone=catalogue.time_zone,
            country=country,
            region=region,
        )
        for technician in catalogue.all_technicians
    ]


def hours_worked_then(catalogue: Catalogue, first: date, last: date) -> dict[int, list[Span]]:
    """By technician's id, the weekly hours that touch those days, less public holidays. Needs a scope."""
    # A shift that began the evening before may run into the first day.
    eve, periods = first - ONE_DAY, defaultdict(list)
    for row in [*PastHours.objects.filter(until__gt=eve), *hours_as_they_stand(catalogue, date.max)]:
        periods[row.until].append(row)
    spans: dict[int, list[Span]] = defaultdict(list)
    for day in days_between(eve, last):
        for row in periods[min((until for until in periods if until > day), default=date.max)]:
            spans[row.technician_id] += _spans(row, day)
    return spans


def has_past_hours(catalogue: Catalogue, technician_id: int) -> bool:
    """Whether the figures of past days count this technician's time. Needs a scope."""
    today = catalogue.local_date(timezone.now())
    if not Booking.objects.filter(start_at__lt=instant(wall_time(today, 0, catalogue.zone))).exists():
        return False
    rows = list(PastHours.objects.filter(technician_id=technician_id))
    if not PastHours.objects.filter(until__gte=today).exists():
        rows += hours_as_they_stand(catalogue, today)
    return any(any(row.week) for row in rows if row.technician_id == technician_id)


def _spans(row: PastHours, day: date) -> Iterator[Span]:
    if not (row.country and day in public_holidays(row.country, row.region, day.year)):
        yield from (Shift(*minutes).on(day, ZoneInfo(row.time_zone)) for minutes in row.week[day.weekday()])
