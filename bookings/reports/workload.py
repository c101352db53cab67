"""Each technician's time over some days, read from the same blocks as the dispatch board."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from django.utils import timezone

from bookings.models import Booking
from bookings.queries.board import Block, Kind, label_of, load_schedule
from bookings.queries.figures import IS_VISIT, minutes_worked
from bookings.queries.past_hours import hours_worked_then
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
    worked: int
    driving: int

    @property
    def booked(self) -> int:
        return sum(visit.quote.minutes for visit in self.visits)


def workloads(catalogue: Catalogue, days: Days) -> list[Workload]:
    """Those who were in the team on those days, or had visits. Needs a scope."""
    now, span = timezone.now(), days.span(catalogue)
    schedule = load_schedule(catalogue, days.first, days.last, _WHEN_NO_HOLD_IS_LEFT)
    hours = hours_worked_then(catalogue, days.first, days.last)
    visits = Booking.objects.filter(IS_VISIT, **days.lookup("start_at", catalogue))
    worked = dict(visits.annotate(worked=minutes_worked(now)).values_list("pk", "worked"))
    is_over = span.end <= epoch(now)
    loads = []
    for each in catalogue.all_technicians:
        load = _workload(each, schedule.blocks.get(label_of(each), []), hours[each.id], worked, span)
        had_hours = any(shift.end > span.start for shift in hours[each.id])
        if load.visits or load.available or had_hours or not (each.archived or is_over):
            loads.append(load)
    return loads


def _workload(
    technician: Technician, blocks: list[Block], hours: list[Span], worked: Mapping[int, int], days: Span
) -> Workload:
    """`worked` has the minutes of every visit that began on those days."""

    def covered(*kinds: Kind, also: Iterable[Span] = ()) -> int:
        own = [*also, *(block.span for block in blocks if block.kind in kinds)]
        return _minutes_covered(Span(max(span.start, days.start), min(span.end, days.end)) for span in own)

    in_order = sorted(blocks, key=lambda block: block.span)
    begun = [(block, block.booking) for block in in_order if block.booking and block.booking.id in worked]
    visits = [booking for block, booking in begun if block.kind is Kind.VISIT]
    away = (Kind.TIME_OFF, Kind.CLOSURE)
    return Workload(
        technician,
        visits=visits,
        available=covered(Kind.EXTRA, *away, also=hours) - covered(*away),
        worked=sum(worked[visit.id] for visit in visits),
        driving=sum(block.span.end - block.span.start for block, _ in begun if block.kind is Kind.DRIVE) // 60,
    )


def _minutes_covered(spans: Iterable[Span]) -> int:
    """Overlaps count once."""
    seconds, reached = 0, 0
    for start, end in sorted(spans):
        seconds += max(0, end - max(start, reached))
        reached = max(reached, end)
    return seconds // 60
