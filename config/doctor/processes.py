"""The broker, the processes on either side of it, and whether they keep up."""

import math
import time

from django.conf import settings
from kombu.exceptions import OperationalError

from config.celery import app
from config.monitoring import heartbeats
from config.monitoring.backlog import backlogs
from config.postgresql.direct import connect

from .findings import Finding, failed, ok, warning

LATE_SECONDS = 60


def broker() -> Finding:
    if settings.QUEUE_IN_DATABASE:
        with connect() as database:
            if database.execute("SELECT to_regclass('pgmq.meta')").fetchone() == (None,):
                return failed("The queue has not been made in the database", "Run `creneau migrate`.")
        return ok("A queue in the database")
    with app.connection_for_write() as server:
        try:
            server.ensure_connection(max_retries=0)
        except OperationalError as error:
            return failed(
                f"Cannot connect: {error}", "Start it, or correct CELERY_BROKER_URL. No job is lost meanwhile."
            )
        return ok(f"{server.as_uri()} answers")


def alive(process: str, *, since: float, until: float) -> Finding:
    """Only a heartbeat later than `since` counts, so a process that has just stopped is not taken for alive."""
    while True:
        elapsed = time.monotonic() - since
        age = heartbeats.ages().get(process, math.inf)
        if age < elapsed:
            return ok("Alive")
        if time.monotonic() >= until:
            return failed(
                "Never seen" if age == math.inf else f"Last seen {_duration(age)} ago",
                f"Start `creneau up`, or `creneau {process}`. If it is running, read its log: it needs the broker.",
            )
        time.sleep(0.25)


def jobs() -> Finding:
    by_subscriber = backlogs()
    name, slowest = max(by_subscriber.items(), key=lambda item: item[1].lag)
    due = sum(backlog.due for backlog in by_subscriber.values())
    if slowest.lag > LATE_SECONDS:
        return failed(
            f"{due} due, and the oldest ({name}) has waited {_duration(slowest.lag)}",
            "If the worker and beat are alive, give them the same CELERY_BROKER_URL and release, or add a worker.",
        )
    if failing := {name: count for name, each in by_subscriber.items() if (count := each.retrying + each.given_up)}:
        return warning(
            f"Some have failed: {', '.join(f'{name} ({count})' for name, count in sorted(failing.items()))}",
            "The worker's log has each cause, under the subscriber's name.",
        )
    return ok(f"{due} due, none late")


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds:.0f} s"
