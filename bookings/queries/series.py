from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import takewhile

from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from bookings import geo, wording
from bookings.actors import Actor
from bookings.contacts import Contact
from bookings.errors import Invalid, NotFound, SeriesClash
from bookings.models import Booking, Series
from bookings.orders import NO_OVERRIDE, TO_QUOTE, Order, Override, check_order, clean_instant
from bookings.records import Gap, SeriesPreview, SeriesRecord
from bookings.refusals import worded
from bookings.scheduling.calendar import Placement, Visit
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import instant, minute_of_day, wall_time
from bookings.scheduling.recurrence import Recurrence, Unit
from bookings.scheduling.refusals import CONFLICTS, Refused, Rule
from bookings.scheduling.series import LEEWAY, Occurrence, plan_series
from bookings.scheduling.slots import Search
from bookings.tenancy import scope

from .availability import survey
from .bookings import agreed_quote, records
from .calendar import Viewpoint, load_calendar
from .catalogue import catalogue_of

MOST_VISITS = 104
LONGEST_SERIES = timedelta(days=3 * 366)
# Open series are booked this far past the public horizon, so a regular's slot is taken before strangers can see it.
LEAD = timedelta(days=45)


@dataclass(frozen=True)
class Schedule:
    """When a series happens. `exceptions` gives a date another start, or None to skip it."""

    start: datetime
    recurrence: Recurrence
    exceptions: Mapping[date, datetime | None] = field(default_factory=dict)

    def starts(self, catalogue: Catalogue, until: date) -> dict[date, datetime | None]:
        """Each date's start. An open-ended series stops at `until`."""
        _check_recurrence(self.recurrence)
        start = clean_instant(self.start)
        local = start.astimezone(catalogue.zone)
        dates = self.recurrence.dates(local.date())
        days = list(dates if self.recurrence.count else takewhile(lambda day: day <= max(until, local.date()), dates))
        if days[-1] - days[0] > LONGEST_SERIES:
            raise Invalid({"recurrence.count": _("A series with a count lasts three years at most.")})
        starts: dict[date, datetime | None] = {day: start_on(catalogue, day, local.time()) for day in days}
        starts[days[0]] = start
        for day, other in self.exceptions.items():
            other = other and clean_instant(other, "exceptions")
            if day not in starts or (other and abs(catalogue.local_date(other) - day) > LEEWAY):
                message = _("%(day)s is not a date of this series, or its new time is over six days from it.")
                raise Invalid({"exceptions": message % {"day": day.isoformat()}})
            starts[day] = other
        if not any(starts.values()):
            raise Invalid({"exceptions": _("Every visit is skipped.")})
        return starts


def start_on(catalogue: Catalogue, day: date, at: time) -> datetime:
    return instant(wall_time(day, minute_of_day(at), catalogue.zone))


def booked_ahead_until(catalogue: Catalogue, now: datetime) -> date:
    return catalogue.local_date(now) + timedelta(days=catalogue.policy.horizon_days) + LEAD


def preview_series(
    business_id: int, order: Order, schedule: Schedule, *, actor: Actor, override: Override = NO_OVERRIDE
) -> SeriesPreview:
    """Every date, naming those that clash and another time for each. Writes nothing."""
    survey_series(business_id, order, schedule)
    now = timezone.now()
    with scope(business_id):
        catalogue = catalogue_of(business_id)
        starts = schedule.starts(catalogue, booked_ahead_until(catalogue, now))
        checked = check_order(
            catalogue,
            order,
            actor,
            TO_QUOTE,
            geocoded=geo.known_point(order.address),
            override=override,
            discount_percent=catalogue.discount_percent(schedule.recurrence),
        )
        planner = Planner(catalogue, checked.visit, Viewpoint(now, actor.visitor), order.technician, override.rules)
        return SeriesPreview(checked.quote, tuple(planner.begin(starts)))


def survey_series(business_id: int, order: Order, schedule: Schedule) -> None:
    first = clean_instant(schedule.start).date()
    survey(business_id, order, first, first + LONGEST_SERIES)


@dataclass(frozen=True)
class Planner:
    """Plans the dates of one series against the stored calendar. Needs a scope."""

    catalogue: Catalogue
    visit: Visit
    viewpoint: Viewpoint
    technician: str
    waived: frozenset[Rule]

    def begin(self, starts: Mapping[date, datetime | None], keep: Placement | None = None) -> list[Occurrence]:
        """The first visit obeys every rule of a single booking; later ones may pass the horizon."""
        policy, first_day = self.catalogue.policy, min(starts)
        with worded(self.catalogue, self.visit.service):
            days_ahead = (first_day - self.catalogue.local_date(self.viewpoint.now)).days
            if days_ahead > policy.horizon_days and Rule.HORIZON not in self.waived:
                raise Refused(Rule.HORIZON)
            planned = self.plan(starts, keep)
            if (rule := planned[0].clash) and rule not in CONFLICTS:
                raise Refused(rule)
        return planned

    def plan(self, starts: Mapping[date, datetime | None], keep: Placement | None = None) -> list[Occurrence]:
        calendar = load_calendar(self.catalogue, self.visit, min(starts) - LEEWAY, max(starts) + LEEWAY, self.viewpoint)
        waived = self.waived | {Rule.HORIZON}
        return plan_series(
            Search(self.catalogue, calendar, self.visit, self.viewpoint.now, self.technician, waived), starts, keep=keep
        )


def refuse_clashes(catalogue: Catalogue, planned: list[Occurrence]) -> None:
    if clashes := [occurrence for occurrence in planned if occurrence.clash]:
        raise SeriesClash(clashes, wording.listing([wording.day(catalogue, clash.day) for clash in clashes]))


def get_series(business_id: int, reference: str) -> SeriesRecord:
    with scope(business_id):
        return series_record(catalogue_of(business_id), find_series(reference))


def get_series_by_token(business_id: int, reference: str, token: str) -> SeriesRecord:
    record = get_series(business_id, reference)
    if not constant_time_compare(record.token, token):
        raise NotFound
    return record


def find_series(reference: str) -> Series:
    series = Series.objects.filter(reference=reference).first() if reference.isprintable() else None
    if series is None:
        raise NotFound
    return series


def series_record(catalogue: Catalogue, row: Series) -> SeriesRecord:
    return SeriesRecord(
        id=row.pk,
        reference=row.reference,
        token=row.token,
        service=catalogue.service_by_id[row.service_id].key,
        service_name=row.service_name,
        technician=catalogue.technician_by_id[row.technician_id].key,
        recurrence=row.recurrence,
        first_day=row.first_day,
        wall_time=row.wall_time,
        quote=agreed_quote(row),
        contact=Contact(row.contact_name, row.contact_phone, row.contact_email, row.language, row.customer_id),
        address=row.address,
        sequence=row.sequence,
        ended=row.ended_at is not None,
        bookings=tuple(records(catalogue, Booking.objects.filter(series=row).order_by("start_at", "id"))),
        gaps=tuple(Gap(gap.day, gap.rule, gap.settled) for gap in row.gaps.all()),
    )


def _check_recurrence(recurrence: Recurrence) -> None:
    longest_interval = 12 if recurrence.unit is Unit.MONTH else 52
    if not 1 <= recurrence.interval <= longest_interval:
        raise Invalid({"recurrence.interval": _("Visits repeat at least once a year.")})
    if recurrence.count is not None and not 1 <= recurrence.count <= MOST_VISITS:
        raise Invalid(
            {"recurrence.count": _("A series has %(most)d visits at most, or no end.") % {"most": MOST_VISITS}}
        )
    if not recurrence.weekdays <= set(range(7)) or (recurrence.weekdays and recurrence.unit is Unit.MONTH):
        raise Invalid({"recurrence.weekdays": _("Only a weekly series can name its weekdays.")})
