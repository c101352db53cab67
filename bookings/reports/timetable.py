"""When each report leaves, in the business's own time."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time

from django.utils import timezone

from bookings.actors import Actor
from bookings.models import Business
from bookings.models.reports import ReportSchedule
from bookings.outbox import emit
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import ONE_DAY, instant, minute_of_day, wall_time
from bookings.tenancy import current_business_id, scope

from .content import Days
from .kinds import KINDS, ReportKind

CHANGED = "report_schedule.changed"


@dataclass(frozen=True)
class Timing:
    """`weekday` counts from Monday, and only for a weekly report."""

    kind: ReportKind
    enabled: bool
    at: time
    weekday: int = 0

    def due(self, catalogue: Catalogue, days: Days) -> datetime:
        day = self.kind.cadence.leaves_on(days, self.weekday)
        return instant(wall_time(day, minute_of_day(self.at), catalogue.zone))

    def latest(self, catalogue: Catalogue, now: datetime) -> Days:
        """The last period whose report has fallen due."""
        days = self.kind.cadence.around(catalogue.local_date(now) + ONE_DAY)
        while self.due(catalogue, days) > now:
            days = self.kind.cadence.before(days)
        return days


def timetable() -> dict[Timing, datetime]:
    """Each kind's timing, and since when it has been switched on. Needs a scope."""
    created_at = Business.objects.values_list("created_at", flat=True).get(pk=current_business_id())
    chosen = {row.kind: row for row in ReportSchedule.objects.all()}
    rows = {
        kind: chosen.get(kind.key) or ReportSchedule(at=kind.usual_time, since=created_at) for kind in KINDS.values()
    }
    return {Timing(kind, row.enabled, row.at, row.weekday): row.since for kind, row in rows.items()}


def set_timetable(*, business_id: int, actor: Actor, timings: Iterable[Timing]) -> None:
    actor.require_staff()
    with scope(business_id):
        before = timetable()
        running = {timing.kind: since for timing, since in before.items() if timing.enabled}
        changed = [timing for timing in timings if timing not in before]
        for timing in changed:
            columns = {"enabled": timing.enabled, "at": timing.at, "weekday": timing.weekday}
            since = running.get(timing.kind, timezone.now())
            ReportSchedule.objects.update_or_create(kind=timing.kind.key, defaults={**columns, "since": since})
        if changed:
            emit(CHANGED, None, actor, fields=[timing.kind.key for timing in changed])
