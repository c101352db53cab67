"""Books a series, and keeps an open-ended one booked ahead. Each visit is an ordinary booking."""

from dataclasses import replace
from datetime import UTC, date, datetime, time
from itertools import takewhile
from typing import Any

from bookings import geo
from bookings.actors import WORKER, Actor
from bookings.contacts import Contact, clean_contact
from bookings.models import Booking, Series, SeriesGap
from bookings.models.agreements import Agreement
from bookings.orders import NO_OVERRIDE, NO_TERMS, TO_BOOK, Order, Override, Terms, check_audience, check_order
from bookings.outbox import Subscriber, Work, set_timer
from bookings.queries.calendar import Viewpoint
from bookings.queries.series import (
    Planner,
    Schedule,
    booked_ahead_until,
    find_series,
    refuse_clashes,
    series_record,
    start_on,
    survey_series,
)
from bookings.records import SeriesRecord
from bookings.scheduling.calendar import Placement, Visit
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import ONE_DAY
from bookings.scheduling.refusals import Rule
from bookings.scheduling.series import Occurrence
from bookings.tenancy import scope

from .assigning import take_own_hold
from .book import agreement_columns, save_booking
from .customers import match_customer, record_customer
from .desk import Desk, locked_calendar
from .quotas import check_booking_quota
from .receipts import Attempt

_NOT_INHERITED = {"business", "reference", "token", "sequence", "created_at", "updated_at"}
_INHERITED = [field.attname for field in Agreement._meta.fields if field.name not in _NOT_INHERITED]


def book_series(
    *,
    business_id: int,
    actor: Actor,
    order: Order,
    schedule: Schedule,
    contact: Contact,
    terms: Terms = NO_TERMS,
    override: Override = NO_OVERRIDE,
    idempotency_key: str = "",
    notify: bool = True,
) -> SeriesRecord:
    """All or nothing: a date that clashes raises `SeriesClash` until the schedule moves or skips it."""
    survey_series(business_id, order, schedule)
    with locked_calendar(business_id, actor) as desk:
        catalogue = desk.catalogue
        exceptions = sorted(schedule.exceptions.items())
        attempt = Attempt(
            desk,
            idempotency_key,
            "series",
            order,
            schedule.start,
            schedule.recurrence,
            exceptions,
            contact,
            terms,
            override,
        )
        if attempt.receipt:
            return series_record(catalogue, find_series(attempt.receipt.reference))

        contact = clean_contact(contact, country=catalogue.country, language=catalogue.language)
        starts = schedule.starts(catalogue, booked_ahead_until(catalogue, desk.now))
        checked = check_order(
            catalogue,
            order,
            actor,
            TO_BOOK,
            geocoded=geo.known_point(order.address),
            override=override,
            discount_percent=catalogue.discount_percent(schedule.recurrence),
        )
        attempt.refuse_reuse()
        check_audience(checked.service, actor)
        terms.check_quote(catalogue, checked.quote)
        known = match_customer(desk, contact)
        check_booking_quota(desk, contact)

        take_own_hold(desk)
        planned = Planner(catalogue, checked.visit, Viewpoint(desk.now), order.technician, override.rules).begin(starts)
        refuse_clashes(catalogue, planned)

        series = Series.objects.create(
            **agreement_columns(desk, checked, contact, record_customer(desk, known, contact, checked.address)),
            **rule_columns(catalogue, schedule, planned),
            technician_required=bool(order.technician),
            waived=sorted(override.rules),
        )
        save_occurrences(desk, series, checked.visit, planned)
        announce(desk, "series.created", series, notify=notify, **override.for_audit())
        attempt.keep("series", series.reference)
        return series_record(catalogue, series)


def rule_columns(catalogue: Catalogue, schedule: Schedule, planned: list[Occurrence]) -> dict[str, Any]:
    local, recurrence = schedule.start.astimezone(catalogue.zone), schedule.recurrence
    leads = [occurrence.placement.crew[0] for occurrence in planned if occurrence.placement]
    return {
        "technician_id": catalogue.technician_by_key[max(leads, key=leads.count)].id,
        "first_day": local.date(),
        "wall_time": local.time(),
        "time_zone": catalogue.time_zone,
        "unit": recurrence.unit,
        "interval": recurrence.interval,
        "weekdays": sorted(recurrence.weekdays),
        "monthly_by": recurrence.monthly_by,
        "count": recurrence.count,
        "booked_until": planned[-1].day,
    }


def save_occurrences(desk: Desk, series: Series, visit: Visit, planned: list[Occurrence]) -> None:
    """A booking for each placed date and a gap for every other, so that no date vanishes. The series has the recap."""
    for occurrence in planned:
        if occurrence.start and occurrence.placement:
            agreed = {column: getattr(series, column) for column in _INHERITED}
            booking = Booking(**agreed, series=series, occurrence=occurrence.day)
            save_booking(
                desk, booking, visit, occurrence.start, occurrence.placement, notify=False, series_id=series.pk
            )
        else:
            SeriesGap.objects.create(
                series=series, day=occurrence.day, rule=occurrence.clash or "", settled=not occurrence.clash
            )
    if series.count is None:
        _look_again_tomorrow(desk)


def announce(desk: Desk, kind: str, series: Series, **data: object) -> None:
    desk.emit(
        kind, series.pk, reference=series.reference, sequence=series.sequence, customer_id=series.customer_id, **data
    )


def agreed_visit(catalogue: Catalogue, series: Series) -> Visit:
    service = replace(catalogue.service_by_id[series.service_id], buffer_minutes=series.buffer_minutes)
    return Visit(service, series.minutes, series.place)


def settle_gap(*, business_id: int, actor: Actor, reference: str, day: date) -> None:
    """The office has dealt with a date that could not be booked."""
    actor.require_staff()
    with locked_calendar(business_id, actor) as desk:
        series = find_series(reference)
        if series.gaps.filter(day=day, settled=False).update(settled=True):
            announce(desk, "series.gap_settled", series, day=day)


def _extend_all(work: Work) -> None:
    with scope(work.business_id):
        open_ids = list(Series.objects.filter(count=None, ended_at=None).order_by("id").values_list("id", flat=True))
    # One lock a series, so that customers' bookings slip in between.
    for series_id in open_ids:
        with locked_calendar(work.business_id, WORKER) as desk:
            for series in Series.objects.filter(pk=series_id, ended_at=None):
                _extend(desk, series)


def _extend(desk: Desk, series: Series) -> None:
    catalogue, until = desk.catalogue, booked_ahead_until(desk.catalogue, desk.now)
    due = takewhile(lambda day: day <= until, series.recurrence.dates(series.first_day))
    starts = {day: start_on(catalogue, day, series.wall_time) for day in due if day > series.booked_until}
    if not starts:
        return _look_again_tomorrow(desk)
    regular = catalogue.technician_by_id[series.technician_id]
    required = regular.key if series.technician_required and not regular.archived else ""
    visit, waived = agreed_visit(catalogue, series), frozenset(map(Rule, series.waived))
    planned = Planner(catalogue, visit, Viewpoint(desk.now), required, waived).plan(starts, Placement((regular.key,)))
    save_occurrences(desk, series, visit, planned)
    Series.objects.filter(pk=series.pk).update(booked_until=max(starts))
    return announce(
        desk, "series.extended", series, until=max(starts), gaps=[each.day for each in planned if each.clash]
    )


def _look_again_tomorrow(desk: Desk) -> None:
    set_timer(EXTENSION.name, datetime.combine(desk.now.date() + ONE_DAY, time(), UTC))


# A change to the catalogue may have pushed the horizon out.
EXTENSION = Subscriber(
    name="series_extension", handle=_extend_all, wants=lambda event: event.kind == "business.changed"
)
