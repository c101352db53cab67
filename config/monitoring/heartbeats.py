"""Workers and beat listen on no port, so they show that they are alive by writing the time to the database."""

import logging
import threading
import time

from celery import signals
from django.db import connection
from django.db.models import F
from django.db.models.functions import Now

from config.models import Heartbeat

EVERY_SECONDS = 5

logger = logging.getLogger(__name__)


def ages() -> dict[str, float]:
    """Seconds since each kind of process was last seen. One that never ran is missing.

    A heartbeat from the future was written before the clock stepped back, and is no sign of life.
    """
    rows = Heartbeat.objects.annotate(age=Now() - F("at")).values_list("process", "age")
    return {process: abs(age.total_seconds()) for process, age in rows}


@signals.worker_ready.connect
def _worker_is_ready(**kwargs: object) -> None:
    # On a timer rather than with each task, or a dead beat would make an idle worker look dead too.
    threading.Thread(target=_pulse, args=[Heartbeat.Process.WORKER], name="heartbeat", daemon=True).start()


@signals.beat_init.connect
def _beat_is_ready(**kwargs: object) -> None:
    # Beat is at work only while it publishes. The thread keeps a slow database from holding its schedule up.
    published = threading.Event()
    signals.after_task_publish.connect(lambda **kwargs: published.set(), weak=False)
    threading.Thread(target=_pulse, args=[Heartbeat.Process.BEAT, published], name="heartbeat", daemon=True).start()


def _pulse(process: str, at_work: threading.Event | None = None) -> None:
    while True:
        if at_work:
            at_work.wait()
            at_work.clear()
        try:
            _write(process)
        except Exception as error:
            logger.info("The heartbeat was not written: %s", error)
        time.sleep(EVERY_SECONDS)


def _write(process: str) -> None:
    try:
        Heartbeat.objects.bulk_create(
            [Heartbeat(process, Now())], update_conflicts=True, unique_fields=["process"], update_fields=["at"]
        )
    finally:
        connection.close()
