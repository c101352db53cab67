"""Visits to come that staff booked or imported as an exception must not now be listed for the rule that they waived."""

from collections import defaultdict
from datetime import timedelta
from itertools import combinations, pairwise
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations
from django.utils import timezone

from bookings.scheduling.hours import ONE_DAY, Shift, epoch, public_holidays
from bookings.tenancy.constraints import across_businesses

BY_THE_OFFICE = ("admin", "import", "command")


def rows(apps: Any, model: str, business: Any) -> Any:
    return apps.get_model("bookings", model)._base_manager.filter(business_id=business.pk)


def waived_rules(apps: Any, business: Any, visits: dict[int, Any]) -> dict[int, set[str]]:
    """As each visit was last placed. An imported visit has no event of its own until it moves."""
    of_series = dict(rows(apps, "Series", business).values_list("id", "waived"))
    waived = {pk: {"hours", "travel"} if row.channel in ("import", "command") else set() for pk, row in visits.items()}
    placings = rows(apps, "Event", business).filter(
        kind__in=["booking.created", "booking.moved"], subject_id__in=visits
    )
    for pk, data in placings.order_by("id").values_list("subject_id", "data").iterator():
        waived[pk] = {*data.get("override", {}).get("rules", ()), *of_series.get(data.get("series_id"), ())}
    return waived


def outside_hours(apps: Any, business: Any, visits: dict[int, Any], parts: list[Any]) -> list[tuple[int, str]]:
    zone, weekly, extra = ZoneInfo(business.time_zone), defaultdict(list), defaultdict(list)
    for row in rows(apps, "WorkingHours", business):
        weekly[row.technician_id, row.weekday].append(Shift.between(row.opens, row.closes))
    for row in rows(apps, "ExtraHours", business):
        extra[row.technician_id, row.day].append(Shift.between(row.opens, row.closes))

    def is_inside(technician: int, visit: Any) -> bool:
        today = visit.start_at.astimezone(zone).date()
        for day in (today - ONE_DAY, today):
            off = business.public_holidays and day in public_holidays(business.country, business.region, day.year)
            shifts = extra[technician, day] + ([] if off else weekly[technician, day.weekday()])
            spans = (shift.on(day, zone) for shift in shifts)
            if any(span.start <= epoch(visit.start_at) and epoch(visit.end_at) <= span.end for span in spans):
                return True
        return False

    return [
        (part.booking_id, f"hours:{part.technician_id}")
        for part in parts
        if not is_inside(part.technician_id, visits[part.booking_id])
    ]


def drives(parts: list[Any], excused: set[int]) -> list[tuple[int, str]]:
    return [
        (pk, f"travel:{after.technician_id}:{before.booking_id}:{after.booking_id}")
        for before, after in pairwise(parts)
        if before.technician_id == after.technician_id and None not in (before.lat, after.lat)
        if after.start_at - before.end_at < timedelta(hours=12)
        for pk in excused.intersection((before.booking_id, after.booking_id))
    ]


def overlaps(visits: dict[int, Any]) -> list[tuple[int, str]]:
    by_customer = defaultdict(list)
    for visit in visits.values():
        by_customer[visit.customer_id].append(visit)
    return [
        (visit.pk, f"overlap:{first.pk}:{second.pk}")
        for own in by_customer.values()
        for first, second in combinations(own, 2)
        if second.channel in BY_THE_OFFICE and first.start_at < second.end_at and second.start_at < first.end_at
        for visit in (first, second)
    ]


def exempt(apps: Any, schema_editor: Any) -> None:
    exemption = apps.get_model("bookings", "Exemption")
    with across_businesses(schema_editor):
        for business in apps.get_model("bookings", "Business")._base_manager.all():
            to_come = rows(apps, "Booking", business).filter(status="confirmed", end_at__gt=timezone.now())
            visits = {row.pk: row for row in to_come.only("start_at", "end_at", "channel", "customer").order_by("id")}
            waived = waived_rules(apps, business, visits)
            crews = rows(apps, "Assignment", business).filter(booking__in=visits, technician__isnull=False, live=True)
            parts = list(crews.order_by("technician_id", "start_at"))
            causes = [
                *outside_hours(apps, business, visits, [each for each in parts if "hours" in waived[each.booking_id]]),
                # A visit outside the area used to need no driving time.
                *drives(parts, {pk for pk, rules in waived.items() if rules & {"travel", "area"}}),
                *overlaps(visits),
            ]
            exemption._base_manager.bulk_create(
                exemption(business_id=business.pk, booking_id=pk, start_at=visits[pk].start_at, cause=cause)
                for pk, cause in causes
            )


class Migration(migrations.Migration):
    dependencies = [("bookings", "0015_submissions_and_exemptions")]
    operations = [migrations.RunPython(exempt, migrations.RunPython.noop)]
