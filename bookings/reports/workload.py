"""Each technician's time over some days, read from the same blocks as the dispatch board."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from bookings.models import Booking
from bookings.queries.board import Block, Kind, label_of, load_schedule
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue, Technician
from bookings.scheduling.hours import Span, epoch

from .content import Days

_WHEN_NO_HOLD_IS_LEFT = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Workload:
    """Times are minutes. `visits` began on those days, in order, and leave out cancellations and no-shows."""

    technician: Technician
    visits: list[BookingRecord]
    available: int
    driving: int

    @property
    def booked(self) -> int:
        return sum(visit.quote.minutes for visit in self.visits)

    def worked(self, now: datetime) -> int:
        return sum(_minutes_worked(visit) for visit in self.visits if took_place(visit, now))


def took_place(visit: BookingRecord, now: datetime) -> bool:
    """Many businesses never mark a visit as done, so one that is over counts unless it is marked otherwise."""
    return visit.status == Booking.Status.COMPLETED or (visit.status == Booking.Status.CONFIRMED and visit.end <= now)


def workloads(catalogue: Catalogue, days: Days) -> list[Workload]:
    """Needs a scope. Someone archived is listed only for days on which they had visits."""
    schedule, span = load_schedule(catalogue, days.first, days.last, _WHEN_NO_HOLD_IS_LEFT), days.span(catalogue)
    loads = (_workload(each, schedule.blocks.get(label_of(each), []), span) for each in catalogue.all_technicians)
    return [load for load in loads if load.visits or not load.technician.archived]


def _workload(technician: Technician, blocks: list[Block], days: Span) -> Workload:
    def spans(*kinds: Kind) -> list[Span]:
        own = (block.span for block in blocks if block.kind in kinds)
        return [Span(max(span.start, days.start), min(span.end, days.end)) for span in own]

    begun = [
        (block, block.booking)
        for block in sorted(blocks, key=lambda block: block.span)
        if block.booking and days.start <= epoch(block.booking.start) < days.end
        if block.booking.status != Booking.Status.NO_SHOW
    ]
    away = spans(Kind.TIME_OFF, Kind.CLOSURE)
    return Workload(
        technician,
        visits=[booking for block, booking in begun if block.kind is Kind.VISIT],
        available=_minutes_covered(spans(Kind.WORK, Kind.EXTRA) + away) - _minutes_covered(away),
        driving=sum(block.span.end - block.span.start for block, _ in begun if block.kind is Kind.DRIVE) // 60,
    )


def _minutes_covered(spans: Iterable[Span]) -> int:
    """Overlaps count once."""
    seconds, reached = 0, 0
    for start, end in sorted(spans):
        seconds += max(0, end - max(start, reached))
        reached = max(reached, end)
    return seconds // 60


def _minutes_worked(visit: BookingRecord) -> int:
    if visit.started_at and visit.finished_at:
        return round((visit.finished_at - visit.started_at).total_seconds() / 60)
    return visit.quote.minutes
