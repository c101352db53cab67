"""Prometheus metrics: requests, counted by every process of this web server, and the database's state at each scrape.

Import it only when metrics are on, and before the server forks.
"""

import atexit
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator

from django.db import Error
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest, values
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from bookings.models import Business
from config.models import Heartbeat

from . import heartbeats
from .backlog import backlogs

_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_BACKLOG_GAUGES = {
    "lag": ("creneau_job_lag_seconds", "How long the oldest due job has waited."),
    "due": ("creneau_jobs_due", "Jobs waiting for a worker."),
    "retrying": ("creneau_jobs_retrying", "Jobs that failed and will be tried again."),
    "given_up": ("creneau_jobs_given_up", "Jobs that failed for the last time."),
}


def _share_between_processes() -> None:
    """Each process counts in a file of its own, and whichever is scraped adds the files up."""
    if not os.environ.get(_FOLDER_VARIABLE):
        folder = os.environ[_FOLDER_VARIABLE] = tempfile.mkdtemp(prefix="creneau-metrics-")
        # systemd's cleaner of old temporary files passes over a locked folder.
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_SH)
        atexit.register(_remove, folder, os.getpid())
    # The library chose when it was imported, before there was a folder.
    values.ValueClass = values.MultiProcessValue()  # type: ignore[no-untyped-call]


def _remove(folder: str, maker: int) -> None:
    # A forked worker inherits this call, and must leave the others their files.
    if os.getpid() == maker:
        shutil.rmtree(folder, ignore_errors=True)


_share_between_processes()

_requests = Counter("creneau_requests", "Requests answered.", ["method", "route", "status"], registry=None)
_durations = Histogram(
    "creneau_request_seconds",
    "Time until the response's first byte.",
    ["method", "route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15),
    registry=None,
)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    _requests.labels(method, route, status).inc()
    _durations.labels(method, route).observe(seconds)


def exposition() -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_Database())
    return generate_latest(registry)


class _Database(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            gauges = list(self._gauges())
        except Error:
            gauges = []
        yield GaugeMetricFamily("creneau_database_up", "Whether the database answered.", value=bool(gauges))
        yield from gauges

    def _gauges(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("creneau_businesses", "Businesses hosted.", value=Business.objects.count())

        by_subscriber = backlogs()
        for field, (name, meaning) in _BACKLOG_GAUGES.items():
            gauge = GaugeMetricFamily(name, meaning, labels=["subscriber"])
            for subscriber, backlog in by_subscriber.items():
                gauge.add_metric([subscriber], getattr(backlog, field))
            yield gauge

        ages = heartbeats.ages()
        gauge = GaugeMetricFamily("creneau_heartbeat_age_seconds", "Time since it was last seen.", labels=["process"])
        for process in Heartbeat.Process.values:
            gauge.add_metric([process], ages.get(process, float("inf")))
        yield gauge
