"""Keeps the hours of past days, so that a change to the catalogue leaves their figures alone."""

from django.db.models import Max
from django.utils import timezone

from bookings.models import Booking
from bookings.models.technicians import PastHours
from bookings.queries.past_hours import hours_as_they_stand
from bookings.scheduling.catalogue import Catalogue


def keep_past_hours(catalogue: Catalogue) -> None:
    """Call it under the calendar's lock, before changing the team, its hours, the holidays or the time zone."""
    today = catalogue.local_date(timezone.now())
    latest = PastHours.objects.aggregate(latest=Max("until"))["latest"]
    # A business with no booking is still being set up: a history that it imports is measured by its final hours.
    if (latest and latest >= today) or not Booking.objects.exists():
        return
    stored, current = PastHours.objects.filter(until=latest or today), hours_as_they_stand(catalogue, today)
    if _contents(list(stored)) == _contents(current):
        stored.update(until=today)
    else:
        PastHours.objects.bulk_create(current)


def _contents(rows: list[PastHours]) -> dict[int, object]:
    return {row.technician_id: (row.week, row.time_zone, row.country, row.region) for row in rows}
