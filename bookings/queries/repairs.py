"""Bookings that can no longer happen as planned, and what could be done about each."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from bookings.models import Booking, Series
from bookings.records import BookingRecord
from bookings.scheduling.calendar import Placement
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import Span, epoch, instant
from bookings.scheduling.obstacles import Obstacle
from bookings.scheduling.ranking import place
from bookings.scheduling.refusals import Refused, Rule
from bookings.scheduling.series import LEEWAY, nearest_start
from bookings.scheduling.slots import Search
from bookings.tenancy import current_business_id, scope

from .bookings import records
from .calendar import Viewpoint, load_calendar
from .catalogue import catalogue_of
from .obstacles import obstacles
from .overlaps import unseen_overlaps

MOST_PROPOSALS = 100
# A visit that keeps its time is not asked again whether that time could be booked today.
KEPT_WITH_THE_TIME = frozenset({Rule.NOTICE, Rule.HORIZON, Rule.GRID})


@dataclass(frozen=True)
class Proposal:
    """The agreed time with someone else if possible, else the nearest time. Both are None when a week has no room."""

    booking: BookingRecord
    obstacles: Sequence[Obstacle] = ()
    start: datetime | None = None
    placement: Placement | None = None

    @property
    def agreed_start(self) -> datetime:
        """The booking's own, unless a change of time zone has taken it off its series' time."""
        return next((instant(each.instead) for each in self.obstacles if each.instead), self.booking.start)


def needing_attention() -> QuerySet[Booking]:
    """Visits to come that have an obstacle, in order of time. Needs a scope."""
    return _in_order(obstacles(catalogue_of(current_business_id())))


def propose_repairs(business_id: int) -> list[Proposal]:
    """Proposals that fit together, in order of time, for the first hundred bookings that need attention."""
    with scope(business_id):
        catalogue = catalogue_of(business_id)
        found = obstacles(catalogue)
        stranded = records(catalogue, _in_order(found)[:MOST_PROPOSALS])
        return _Repairs(catalogue, [Proposal(each, found[each.id]) for each in stranded]).propose() if found else []


def rules_kept_by_series(record: BookingRecord) -> frozenset[Rule]:
    """For a visit that returns to its series' time, with the exceptions made for that time. Needs a scope."""
    return KEPT_WITH_THE_TIME | set(map(Rule, Series.objects.get(reference=record.series).waived))


def _in_order(ids: Collection[int]) -> QuerySet[Booking]:
    return Booking.objects.filter(pk__in=list(ids)).order_by("start_at", "id")


class _Repairs:
    def __init__(self, catalogue: Catalogue, proposals: list[Proposal]) -> None:
        self.catalogue, self.now = catalogue, timezone.now()
        self.proposals = {each.booking.id: each for each in proposals}
        self.doubled = {pk for pair in unseen_overlaps() for pk in pair}
        self.diaries: defaultdict[int | None, dict[int, Span]] = defaultdict(dict)
        customers = {each.booking.contact.customer_id for each in proposals}
        visits = Booking.objects.filter(customer__in=customers, status=Booking.Status.CONFIRMED, end_at__gt=self.now)
        for customer, pk, start, end in visits.values_list("customer", "id", "start_at", "end_at"):
            self.diaries[customer][pk] = Span(epoch(start), epoch(end))

    def propose(self) -> list[Proposal]:
        """Everyone who can keep their time is served before anyone else takes it."""
        ids = list(self.proposals)
        # Of visits in a row that all go an hour later, the last has to go first.
        shifted = [pk for pk in reversed(ids) if self.proposals[pk].agreed_start != self.proposals[pk].booking.start]
        for find, turn in ((self._agreed_time, ids), (self._agreed_time, shifted), (self._other_time, ids)):
            for pk in turn:
                if self.proposals[pk].start is None:
                    with suppress(Refused):
                        self.proposals[pk] = find(self.proposals[pk])
        return list(self.proposals.values())

    def _agreed_time(self, proposal: Proposal) -> Proposal:
        record, start, waived = proposal.booking, proposal.agreed_start, KEPT_WITH_THE_TIME
        if start != record.start:
            own, waived = self._span(record, start), rules_kept_by_series(record)
            engaged = self._engagements(record, leaving=self._moved())
            if start < self.now or any(each.start < own.end and own.start < each.end for each in engaged):
                return proposal
        elif record.id in self.doubled:
            return proposal
        search = replace(self._search(proposal), waived=waived)
        return replace(proposal, start=start, placement=place(search, start, keep=record.placement))

    def _other_time(self, proposal: Proposal) -> Proposal:
        record, search = proposal.booking, self._search(proposal)
        # To this customer, the business is as good as closed during their other visits.
        closures = [*search.calendar.closures, *self._engagements(record)]
        search = replace(search, calendar=replace(search.calendar, closures=closures))
        start = nearest_start(search, proposal.agreed_start, self.catalogue.local_date(proposal.agreed_start))
        return replace(proposal, start=start, placement=place(search, start, keep=record.placement) if start else None)

    def _moved(self) -> list[int]:
        return [pk for pk, each in self.proposals.items() if each.start]

    def _engagements(self, record: BookingRecord, leaving: Collection[int] = ()) -> list[Span]:
        """The customer's other visits, where they stand and where they are proposed: any proposal may be unticked."""
        diary = self.diaries[record.contact.customer_id]
        proposed = [
            self._span(each.booking, each.start) for pk, each in self.proposals.items() if each.start and pk in diary
        ]
        return proposed + [span for pk, span in diary.items() if pk != record.id and pk not in leaving]

    def _span(self, record: BookingRecord, start: datetime) -> Span:
        return Span(epoch(start), epoch(start) + 60 * record.quote.minutes)

    def _search(self, proposal: Proposal) -> Search:
        """The calendar without this booking, and as if the proposals made so far had been applied."""
        catalogue, record = self.catalogue, proposal.booking
        visit, day = record.visit(catalogue), catalogue.local_date(proposal.agreed_start)
        viewpoint = Viewpoint(self.now, ignored_bookings=[record.id, *self._moved()])
        calendar = load_calendar(catalogue, visit, day, day + LEEWAY, viewpoint)
        for each in self.proposals.values():
            if each.start and each.placement:
                calendar = calendar.with_visit(epoch(each.start), each.booking.visit(catalogue), each.placement)
        return Search(catalogue, calendar, visit, self.now, waived={Rule.HORIZON})
