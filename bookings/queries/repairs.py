"""Bookings that can no longer happen as planned, and what could be done about each."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from bookings.models import Assignment, Booking, TimeOff
from bookings.models.assignments import LONGEST_BLOCK
from bookings.records import BookingRecord
from bookings.scheduling.calendar import Placement
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import epoch
from bookings.scheduling.ranking import place
from bookings.scheduling.refusals import Refused, Rule
from bookings.scheduling.series import LEEWAY, nearest_start
from bookings.scheduling.slots import Search
from bookings.tenancy import scope

from .bookings import records
from .calendar import Viewpoint, load_calendar
from .catalogue import catalogue_of

MOST_PROPOSALS = 100
# A visit that keeps its time is not asked again whether that time could be booked today.
KEPT_WITH_THE_TIME = frozenset({Rule.NOTICE, Rule.HORIZON, Rule.GRID})


@dataclass(frozen=True)
class Proposal:
    """The same time with someone else if possible, else the nearest time. Both are None when a week has no room."""

    booking: BookingRecord
    start: datetime | None = None
    placement: Placement | None = None


def needing_attention() -> QuerySet[Booking]:
    """Visits to come that lie in time off or a closure, or whose technician or room is archived. Needs a scope."""
    now = timezone.now()
    absent = TimeOff.objects.filter(
        Q(technician=None) | Q(technician=OuterRef("technician")),
        end_at__gt=now,
        start_at__lt=OuterRef("booking__end_at"),
    ).filter(end_at__gt=OuterRef("start_at"))
    stranded = Assignment.objects.filter(
        Q(Exists(absent)) | Q(technician__archived=True) | Q(room__archived=True),
        live=True,
        start_at__gt=now - LONGEST_BLOCK,
    )
    visits = Booking.objects.filter(status=Booking.Status.CONFIRMED, end_at__gt=now, started_at=None)
    return visits.filter(pk__in=stranded.values("booking_id")).order_by("start_at", "id")


def propose_repairs(business_id: int) -> list[Proposal]:
    """Proposals that fit together, in order of time, for the first hundred bookings that need attention."""
    now = timezone.now()
    with scope(business_id):
        catalogue = catalogue_of(business_id)
        stranded = records(catalogue, needing_attention()[:MOST_PROPOSALS])
        proposals = {record.id: Proposal(record) for record in stranded}
        # Everyone who can keep their time is served before anyone else takes it.
        for find in (_same_time, _other_time):
            for record in stranded:
                if proposals[record.id].start is None:
                    with suppress(Refused):
                        proposals[record.id] = find(_search(catalogue, record, list(proposals.values()), now), record)
        return list(proposals.values())


def _search(catalogue: Catalogue, record: BookingRecord, proposals: list[Proposal], now: datetime) -> Search:
    """The calendar without this booking, and as if the proposals made so far had been applied."""
    visit, day = record.visit(catalogue), catalogue.local_date(record.start)
    leaving = [record.id, *(proposal.booking.id for proposal in proposals if proposal.start)]
    calendar = load_calendar(catalogue, visit, day, day + LEEWAY, Viewpoint(now, ignored_bookings=leaving))
    for proposal in proposals:
        if proposal.start and proposal.placement:
            calendar = calendar.with_visit(epoch(proposal.start), proposal.booking.visit(catalogue), proposal.placement)
    return Search(catalogue, calendar, visit, now, waived={Rule.HORIZON})


def _same_time(search: Search, record: BookingRecord) -> Proposal:
    return Proposal(
        record, record.start, place(replace(search, waived=KEPT_WITH_THE_TIME), record.start, keep=record.placement)
    )


def _other_time(search: Search, record: BookingRecord) -> Proposal:
    start = nearest_start(search, record.start, search.catalogue.local_date(record.start))
    return Proposal(record, start, place(search, start, keep=record.placement) if start else None)
