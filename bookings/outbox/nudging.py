"""Tells Celery that jobs are due. A lost nudge only delays them until beat's next sweep."""

import logging
import threading
import time

from celery import current_app

SWEEP = "bookings.outbox.sweep"
PAUSE_SECONDS = 0.5

logger = logging.getLogger(__name__)


class _Nudger:
    """Publishes from its own thread, so that a slow broker never holds a request up and a burst costs one message."""

    def __init__(self) -> None:
        self.wanted = threading.Event()
        self.starting = threading.Lock()
        self.thread: threading.Thread | None = None

    def __call__(self) -> None:
        self.wanted.set()
        with self.starting:
            if self.thread is None or not self.thread.is_alive():
                self.thread = threading.Thread(target=self._publish, name="nudge", daemon=True)
                self.thread.start()

    def _publish(self) -> None:
        while self.wanted.wait():
            self.wanted.clear()
            try:
                current_app.send_task(SWEEP, retry=False, expiration=30, ignore_result=True)
            except Exception as error:
                logger.warning(
                    "The broker did not take a nudge (%s); jobs wait for the next sweep", type(error).__name__
                )
            time.sleep(PAUSE_SECONDS)


nudge = _Nudger()
