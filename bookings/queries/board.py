"""Everything that stands on some days of the calendar, in the same few queries for a team of any size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum
from itertools import pairwise

from bookings.models import Assignment, Booking, ExtraHours, TimeOff
from bookings.models.assignments import LONGEST_BLOCK
from bookings.records import BookingRecord
from bookings.scheduling.calendar import Calendar
from bookings.scheduling.catalogue import Catalogue, Room, Technician
from bookings.scheduling.hours import ONE_DAY, Span, epoch, instant, local_days
from bookings.scheduling.obstacles import merged
from bookings.scheduling.slots import working_spans
from bookings.scheduling.texts import Text
from bookings.scheduling.travel import Point

from .bookings import records
from .obstacles import roads_between

Resource = Technician | Room


def label_of(resource: Resource) -> str:
    """Such as "technician:maya": a room and a technician may share a key."""
    return f"{'room' if isinstance(resource, Room) else 'technician'}:{resource.key}"


class Kind(StrEnum):
    """In the order in which they are painted."""

    WORK = "work"
    EXTRA = "extra"
    CLOSURE = "closure"
    TIME_OFF = "time_off"
    BUFFER = "buffer"
    DRIVE = "drive"
    HOLD = "hold"
    VISIT = "visit"


@dataclass(frozen=True)
class Block:
    """`note` is an absence's reason or a hold's service. A `tight` drive does not fit between its two visits."""

    kind: Kind
    span: Span
    note: Text = ""
    booking: BookingRecord | None = None
    place: Point | None = None
    tight: bool = False


@dataclass(frozen=True)
class Lane:
    """One technician's or room's local day. A block that crosses midnight is whole in both days' lanes."""

    resource: Resource
    day: date
    span: Span
    blocks: tuple[Block, ...]

    def of(self, *kinds: Kind) -> list[Block]:
        return [block for block in self.blocks if block.kind in kinds]


_Found = Iterator[tuple[Resource, Block]]


@dataclass(frozen=True)
class Schedule:
    catalogue: Catalogue
    blocks: Mapping[str, list[Block]]

    def shown(self, resources: Iterable[Resource]) -> list[Resource]:
        """Someone archived stays on the board while visits are still theirs."""
        busy = {label for label, blocks in self.blocks.items() if any(block.booking for block in blocks)}
        return [each for each in resources if not each.archived or label_of(each) in busy]

    def lane(self, resource: Resource, day: date) -> Lane:
        span = local_days(day, day, self.catalogue.zone)
        own = self.blocks.get(label_of(resource), ())
        inside = [block for block in own if block.span.start < span.end and block.span.end > span.start]
        order = list(Kind)
        return Lane(resource, day, span, tuple(sorted(inside, key=lambda block: (order.index(block.kind), block.span))))


def load_schedule(catalogue: Catalogue, first: date, last: date, now: datetime) -> Schedule:
    """Needs a scope."""
    days = local_days(first, last, catalogue.zone)
    # A day more on each side, for a drive across midnight.
    since, until = instant(days.start) - ONE_DAY, instant(days.end) + ONE_DAY
    taken = [*_visits(catalogue, since, until), *_holds(catalogue, since, until, now)]
    found = [*taken, *_drives(catalogue, taken), *_hours(catalogue, first, last), *_absences(catalogue, since, until)]
    blocks = defaultdict(list)
    for resource, block in found:
        if block.span.start < days.end and block.span.end > days.start:
            blocks[label_of(resource)].append(block)
    return Schedule(catalogue, dict(blocks))


def _visits(catalogue: Catalogue, since: datetime, until: datetime) -> _Found:
    bookings = Booking.objects.filter(start_at__gt=since - LONGEST_BLOCK, start_at__lt=until, end_at__gt=since)
    for booking in records(catalogue, bookings.exclude(status=Booking.Status.CANCELLED)):
        resources: list[Resource] = [catalogue.technician_by_key[key] for key in booking.crew]
        if booking.room:
            resources.append(catalogue.room_by_key[booking.room])
        start, end = epoch(booking.start), epoch(booking.end)
        for resource in resources:
            yield resource, Block(Kind.VISIT, Span(start, end), booking=booking, place=booking.place)
            if booking.buffer_minutes and booking.status != Booking.Status.NO_SHOW:
                yield resource, Block(Kind.BUFFER, Span(end, end + 60 * booking.buffer_minutes), booking=booking)


def _holds(catalogue: Catalogue, since: datetime, until: datetime, now: datetime) -> _Found:
    held = Assignment.objects.filter(expires_at__gt=now, start_at__lt=until, end_at__gt=since)
    for row in held.select_related("hold__service"):
        resource = catalogue.technician_by_id.get(row.technician_id or 0) or catalogue.room_by_id.get(row.room_id or 0)
        if resource and row.hold:
            span = Span(epoch(row.start_at), epoch(row.end_at))
            yield resource, Block(Kind.HOLD, span, row.hold.service.name, place=row.place)


def _drives(catalogue: Catalogue, taken: list[tuple[Resource, Block]]) -> _Found:
    """Each drive ends as its visit begins."""
    stops = defaultdict(list)
    for resource, block in sorted(taken, key=lambda pair: pair[1].span):
        missed = block.booking and block.booking.status == Booking.Status.NO_SHOW
        if isinstance(resource, Technician) and block.kind is not Kind.BUFFER and not missed:
            stops[resource].append(block)
    roads = roads_between(catalogue, (block.place for _resource, block in taken))
    for technician, blocks in stops.items():
        for before, after in pairwise(blocks):
            free_from = before.span.end + (60 * before.booking.buffer_minutes if before.booking else 0)
            leaves = after.span.start - 60 * roads.minutes(before.place, after.place)
            if leaves < after.span.start and not _goes_home(catalogue, free_from, leaves):
                span = Span(leaves, after.span.start)
                yield technician, Block(Kind.DRIVE, span, booking=after.booking, tight=leaves < free_from)


def _goes_home(catalogue: Catalogue, free_from: int, leaves: int) -> bool:
    """A night's rest lies between the two visits, and not just a midnight."""
    another_day = catalogue.local_date(instant(free_from)) != catalogue.local_date(instant(leaves))
    return another_day and leaves - free_from > 4 * 3600


def _hours(catalogue: Catalogue, first: date, last: date) -> _Found:
    """A room is open whenever someone works."""
    hours = [
        (technician, Block(Kind.WORK, span))
        for technician in catalogue.technicians
        for span in working_spans(catalogue, Calendar(), technician, first, last)
    ]
    for row in ExtraHours.objects.filter(day__range=(first - ONE_DAY, last)):
        if technician := catalogue.technician_by_id.get(row.technician_id):
            hours.append((technician, Block(Kind.EXTRA, row.shift.on(row.day, catalogue.zone))))
    yield from hours
    opening = merged(block.span for _technician, block in hours)
    yield from ((room, Block(Kind.WORK, span)) for room in catalogue.rooms for span in opening)


def _absences(catalogue: Catalogue, since: datetime, until: datetime) -> _Found:
    everyone: list[Resource] = [*catalogue.all_technicians, *catalogue.all_rooms]
    for row in TimeOff.objects.filter(end_at__gt=since, start_at__lt=until):
        block = Block(Kind.TIME_OFF, Span(epoch(row.start_at), epoch(row.end_at)), row.reason)
        if row.technician_id is None:
            yield from ((resource, replace(block, kind=Kind.CLOSURE)) for resource in everyone)
        elif technician := catalogue.technician_by_id.get(row.technician_id):
            yield technician, block
