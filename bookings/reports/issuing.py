"""Issues each report once a period. The row's unique key decides, however often or late the timer fires."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.utils import timezone

from bookings.models import Event, Membership
from bookings.models.reports import Report, ReportCopy
from bookings.outbox import Subscriber, Work, set_timer
from bookings.queries.catalogue import catalogue_of
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .content import Days
from .kinds import SEALS, ReportKind
from .mailing import MAILING, is_outdated
from .timetable import CHANGED, Timing, timetable
from .workload import workloads

MOST_MISSED_PERIODS = 6


def _issue_due(work: Work) -> None:
    catalogue, now = catalogue_of(work.business_id), timezone.now()
    with scope(catalogue.id):
        running = {timing: since for timing, since in timetable().items() if timing.enabled}
        owed = [(each.kind, days) for each, since in running.items() for days in _owed(catalogue, each, since, now)]
    for kind, days in reversed(owed):
        _issue(catalogue, kind, days)
    coming = [each.due(catalogue, each.kind.cadence.after(each.latest(catalogue, now))) for each in running]
    with scope(catalogue.id):
        set_timer(ISSUING.name, min(coming, default=now + timedelta(days=30)))


def _owed(catalogue: Catalogue, timing: Timing, since: datetime, now: datetime) -> Iterator[Days]:
    """Latest first. What an outage missed is made up for; the time before the very first report is not."""
    last = Report.objects.filter(kind=timing.kind.key).order_by("first_day").last()
    days = timing.latest(catalogue, now)
    for _ in range(MOST_MISSED_PERIODS if last else 1):
        is_issued = last is not None and days.first <= last.first_day
        if is_issued or timing.due(catalogue, days) < since or is_outdated(catalogue, timing.kind, days):
            return
        yield days
        days = timing.kind.cadence.before(days)


def _issue(catalogue: Catalogue, kind: ReportKind, days: Days) -> None:
    seal = " ".join(read(catalogue.id) for read in SEALS) if kind.sealed else ""
    with scope(catalogue.id):
        report, is_new = Report.objects.get_or_create(
            kind=kind.key, first_day=days.first, defaults={"last_day": days.last, "seal": seal}
        )
        if not is_new:
            return
        if kind.for_technicians:
            readers = _technicians(catalogue, days)
        else:
            readers = office_addresses(catalogue, with_desk=kind.for_desk)
        for email, technician_id in readers:
            copy = ReportCopy.objects.create(report=report, email=email, technician_id=technician_id)
            set_timer(MAILING.name, report.issued_at, copy.pk)


def _members(catalogue: Catalogue) -> list[Membership]:
    members = Membership.objects.filter(business_id=catalogue.id, user__is_active=True).exclude(user__email="")
    return list(members.select_related("user").order_by("id"))


def office_addresses(catalogue: Catalogue, *, with_desk: bool = False) -> list[tuple[str, int | None]]:
    """The owners and the managers; the business's own address if none of them has one."""
    readers = [
        each for each in _members(catalogue) if each.manages or (with_desk and each.role == Membership.Role.OFFICE)
    ]
    emails = [each.user.email.lower() for each in readers]
    return [(email, None) for email in dict.fromkeys(emails or [catalogue.email]) if email]


def _technicians(catalogue: Catalogue, days: Days) -> list[tuple[str, int | None]]:
    """Nobody is written to about a day off."""
    accounts = {each.technician_id: each.user.email for each in _members(catalogue)}
    working = [load.technician for load in workloads(catalogue, days) if load.visits or load.available]
    return [(email, each.id) for each in working if (email := each.email or accounts.get(each.id))]


def _moves_the_timer(event: Event) -> bool:
    return event.kind == CHANGED or (event.kind == "business.changed" and "time_zone" in event.data.get("fields", ()))


ISSUING = Subscriber(
    name="reports", handle=_issue_due, wants=_moves_the_timer, longest_wait=timedelta(minutes=10), slow=True
)
