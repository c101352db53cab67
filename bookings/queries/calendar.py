"""Loads the part of a calendar that a search needs, in three queries at any size."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db import connection

from bookings import geo
from bookings.models import ExtraHours, TimeOff
from bookings.models.assignments import LONGEST_BLOCK
from bookings.scheduling.calendar import Agenda, Calendar, Visit
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import ONE_DAY, Shift, Span, epoch, instant, local_days
from bookings.scheduling.travel import Point
from bookings.tenancy import current_business_id

LONGEST_DRIVE = timedelta(hours=12)

# One row a technician or room, as arrays of epoch seconds: building datetimes would cost more than the whole search.
_AGENDAS = """
    SELECT technician_id, room_id,
           array_agg(date_part('epoch', start_at)::bigint),
           array_agg(date_part('epoch', end_at)::bigint),
           array_agg(lat) FILTER (WHERE %(places)s),
           array_agg(lon) FILTER (WHERE %(places)s)
    FROM bookings_assignment
    WHERE business_id = %(business)s AND live
      AND start_at > %(earliest_start)s AND start_at < %(until)s AND end_at > %(since)s
      AND (booking_id IS NULL OR booking_id <> ALL(%(ignored)s::bigint[]))
      AND (hold_id IS NULL OR expires_at > %(now)s AND hold_id NOT IN (
          SELECT id FROM bookings_hold WHERE business_id = %(business)s AND visitor = %(visitor)s))
    GROUP BY technician_id, room_id
"""


@dataclass(frozen=True)
class Viewpoint:
    """Expired holds block nobody, a visitor's own hold does not block them, and a booking does not block its move."""

    now: datetime
    visitor: str = ""
    ignored_bookings: Collection[int] = ()


def load_calendar(catalogue: Catalogue, visit: Visit, first: date, last: date, viewpoint: Viewpoint) -> Calendar:
    """Everything that bears on starting `visit` on those local days. Needs a scope."""
    days = local_days(first, last, catalogue.zone)
    margin = LONGEST_DRIVE if visit.place else timedelta()
    since, until = instant(days.start) - margin, instant(days.end + visit.blocked_seconds) + margin
    technicians, rooms = _agendas(catalogue, since, until, viewpoint, with_places=visit.place is not None)
    time_off = _time_off(catalogue, since, until)
    return Calendar(
        technicians=technicians,
        rooms=rooms,
        closures=time_off.pop("", []),
        time_off=time_off,
        extra_hours=_extra_hours(catalogue, first - ONE_DAY, last),
        routed=geo.known_legs(visit.place),
    )


def _agendas(
    catalogue: Catalogue, since: datetime, until: datetime, viewpoint: Viewpoint, *, with_places: bool
) -> tuple[dict[str, Agenda], dict[str, Agenda]]:
    with connection.cursor() as cursor:
        cursor.execute(
            _AGENDAS,
            {
                "business": current_business_id(),
                "earliest_start": since - LONGEST_BLOCK,
                "since": since,
                "until": until,
                "places": with_places,
                "ignored": list(viewpoint.ignored_bookings),
                "now": viewpoint.now,
                "visitor": viewpoint.visitor,
            },
        )
        rows = cursor.fetchall()
    technicians, rooms = {}, {}
    for technician_id, room_id, starts, ends, lats, lons in rows:
        places = (
            [None if lat is None else Point(lat, lon) for _, lat, lon in sorted(zip(starts, lats, lons, strict=True))]
            if lats
            else []
        )
        # Blocks never overlap, so starts and ends sort into the same order.
        agenda = Agenda(sorted(starts), sorted(ends), places)
        # A technician or room newer than this catalogue is not searched.
        if technician := catalogue.technician_by_id.get(technician_id):
            technicians[technician.key] = agenda
        elif room := catalogue.room_by_id.get(room_id):
            rooms[room.key] = agenda
    return technicians, rooms


def _time_off(catalogue: Catalogue, since: datetime, until: datetime) -> dict[str, list[Span]]:
    """By technician's key, with closures under the empty one."""
    spans = defaultdict(list)
    rows = TimeOff.objects.filter(end_at__gt=since, start_at__lt=until)
    for technician_id, start, end in rows.values_list("technician_id", "start_at", "end_at"):
        if technician_id is None:
            spans[""].append(Span(epoch(start), epoch(end)))
        elif technician := catalogue.technician_by_id.get(technician_id):
            spans[technician.key].append(Span(epoch(start), epoch(end)))
    return dict(spans)


def _extra_hours(catalogue: Catalogue, first: date, last: date) -> dict[str, list[tuple[date, Shift]]]:
    shifts = defaultdict(list)
    for row in ExtraHours.objects.filter(day__range=(first, last)):
        if technician := catalogue.technician_by_id.get(row.technician_id):
            shifts[technician.key].append((row.day, row.shift))
    return dict(shifts)
