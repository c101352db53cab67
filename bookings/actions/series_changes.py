"""Changes "this visit and the following". One visit alone goes through `reschedule` or `cancel`."""

from dataclasses import replace
from datetime import date, datetime
from itertools import takewhile

from django.utils.translation import gettext as _

from bookings.actors import Actor
from bookings.errors import Invalid, NotBookable, NotFound
from bookings.models import Assignment, Booking, Series
from bookings.orders import NO_OVERRIDE, NO_TERMS, Move, Override, Terms, check_technician, clean_instant
from bookings.queries.availability import survey
from bookings.queries.bookings import find_record, quote_columns, records
from bookings.queries.calendar import Viewpoint
from bookings.queries.series import (
    LONGEST_SERIES,
    Planner,
    Schedule,
    booked_ahead_until,
    find_series,
    refuse_clashes,
    series_record,
)
from bookings.records import BookingRecord, SeriesRecord
from bookings.scheduling.recurrence import Recurrence
from bookings.scheduling.refusals import Rule
from bookings.scheduling.series import Occurrence

from .cancel import save_cancellation
from .desk import Desk, locked_calendar
from .receipts import Attempt
from .reschedule import rules_kept_from, save_move
from .series import announce, rule_columns, save_occurrences


def cancel_following(
    *, business_id: int, actor: Actor, series: str, reference: str = "", terms: Terms = NO_TERMS, notify: bool = True
) -> SeriesRecord:
    """Ends the series. Cancels the visit `reference` and the later ones, or without it all that are to come."""
    with locked_calendar(business_id, actor) as desk:
        row = find_series(series)
        visits = Booking.objects.filter(series=row, status=Booking.Status.CONFIRMED).order_by("occurrence")
        if reference:
            visits = visits.filter(occurrence__gte=_pivot(desk, row, reference)[1])
        else:
            visits = visits.filter(start_at__gt=desk.now, started_at=None)
        following = records(desk.catalogue, visits)
        for record in following:
            record.check_cancellable(actor, desk.now)
            terms.check_business(desk.catalogue)
            if record.reference == reference:
                terms.check_booking(sequence=record.sequence, late=record.cancels_late(desk.catalogue, actor, desk.now))
            save_cancellation(desk, record, notify=False, series_id=row.pk)
        if following or not row.ended_at:
            row.gaps.filter(settled=False).update(settled=True)
            row.ended_at, row.sequence = row.ended_at or desk.now, row.sequence + 1
            row.save(update_fields=["ended_at", "sequence", "updated_at"])
            announce(desk, "series.cancelled", row, booking_ids=[record.id for record in following], notify=notify)
        return series_record(desk.catalogue, row)


def move_following(
    *,
    business_id: int,
    actor: Actor,
    series: str,
    move: Move,
    start: datetime,
    exceptions: dict[date, datetime | None] | None = None,
    terms: Terms = NO_TERMS,
    override: Override = NO_OVERRIDE,
    idempotency_key: str = "",
    notify: bool = True,
) -> SeriesRecord:
    """Moves a visit to `start` and the later ones in step. They keep their references, and skipped ones stay skipped.

    All or nothing: raises `SeriesClash` until `exceptions` moves or skips each new date that clashes.
    """
    start = clean_instant(start)
    survey(business_id, move, start.date(), start.date() + LONGEST_SERIES)
    with locked_calendar(business_id, actor) as desk:
        catalogue, row = desk.catalogue, find_series(series)
        attempt = Attempt(desk, idempotency_key, "following", move, start, sorted((exceptions or {}).items()), override)
        if attempt.receipt and attempt.receipt.reference == series:
            return series_record(catalogue, row)
        attempt.refuse_reuse()
        pivot, from_day = _pivot(desk, row, move.reference)
        override.check(actor)
        check_technician(catalogue, move.technician)
        pivot.check_movable(catalogue, actor, desk.now)
        terms.check_business(catalogue)
        terms.check_booking(sequence=pivot.sequence)
        _check_continues(row, from_day, catalogue.local_date(start))

        old_days = [
            day for day in takewhile(row.booked_until.__ge__, row.recurrence.dates(row.first_day)) if day >= from_day
        ]
        recurrence = _shifted(row, from_day, catalogue.local_date(start), remaining=len(old_days))
        new_days = dict(zip(old_days, recurrence.dates(catalogue.local_date(start)), strict=False))
        visits = records(
            catalogue, Booking.objects.filter(series=row, occurrence__gte=from_day, status=Booking.Status.CONFIRMED)
        )
        moving = {new_days[visit.occurrence]: visit for visit in visits if visit.occurrence in new_days}
        unbooked = {
            new_days[day] for day in row.gaps.filter(settled=False, day__in=old_days).values_list("day", flat=True)
        }
        skipped = {day: None for day in new_days.values() if day not in moving and day not in unbooked}

        schedule = Schedule(start, recurrence, skipped | (exceptions or {}))
        starts = schedule.starts(catalogue, max(booked_ahead_until(catalogue, desk.now), *new_days.values()))
        quote = override.applied_to(pivot.quote)
        visit = pivot.visit(catalogue, quote.minutes)
        waived = override.rules | set(map(Rule, row.waived)) | rules_kept_from(pivot, start)
        viewpoint = Viewpoint(desk.now, ignored_bookings=[record.id for record in moving.values()])
        planned = Planner(catalogue, visit, viewpoint, move.technician, waived).begin(starts, pivot.placement)
        refuse_clashes(catalogue, planned)

        columns = rule_columns(catalogue, schedule, planned) | quote_columns(quote)
        required = bool(move.technician) or (row.technician_required and columns["technician_id"] == row.technician_id)
        waived_for_good = sorted({*row.waived, *override.rules})
        Series.objects.filter(pk=row.pk).update(
            **columns,
            technician_required=required,
            waived=waived_for_good,
            sequence=row.sequence + 1,
            updated_at=desk.now,
        )
        row.refresh_from_db()
        row.gaps.filter(day__gte=min(from_day, planned[0].day)).delete()
        _save_moves(desk, row, moving, planned, override)
        save_occurrences(desk, row, visit, [occurrence for occurrence in planned if occurrence.day not in moving])
        announce(desk, "series.moved", row, from_day=planned[0].day, notify=notify, **override.for_audit())
        attempt.keep("series", series)
        return series_record(catalogue, row)


def _pivot(desk: Desk, series: Series, reference: str) -> tuple[BookingRecord, date]:
    record = find_record(desk.catalogue, reference)
    if record.series != series.reference or record.occurrence is None:
        raise NotFound
    return record, record.occurrence


def _check_continues(series: Series, from_day: date, new_day: date) -> None:
    if series.ended_at:
        raise NotBookable(_("This series has ended. Move its remaining visits one by one."), reason="ended")
    if from_day < series.first_day:
        message = _("The series changes after this visit. Move this one alone, or start from a later one.")
        raise NotBookable(message, reason="changed_later")
    if Booking.objects.filter(series=series, occurrence__lt=from_day, occurrence__gte=new_day).exists():
        raise Invalid({"start": _("The new date must come after the previous visit's.")})


def _shifted(series: Series, old_day: date, new_day: date, *, remaining: int) -> Recurrence:
    """The same rule with one weekday exchanged: Monday and Thursday can become Tuesday and Thursday."""
    rule = series.recurrence
    others = (rule.weekdays | {series.first_day.weekday()}) - {old_day.weekday()} if rule.weekdays else frozenset()
    return replace(rule, weekdays=others and others | {new_day.weekday()}, count=rule.count and remaining)


def _save_moves(
    desk: Desk, series: Series, moving: dict[date, BookingRecord], planned: list[Occurrence], override: Override
) -> None:
    # One visit may be taking the time that the next is leaving.
    Assignment.objects.filter(booking_id__in=[record.id for record in moving.values()]).update(live=False)
    for occurrence in planned:
        if (before := moving.get(occurrence.day)) is None:
            continue
        if occurrence.start and occurrence.placement:
            quote = replace(override.applied_to(before.quote), minutes=series.minutes)
            wanted = replace(before, start=occurrence.start, occurrence=occurrence.day, quote=quote)
            save_move(desk, before, wanted, occurrence.placement, notify=False, series_id=series.pk)
        else:
            save_cancellation(desk, before, notify=False, series_id=series.pk)
