"""Shares a worker's threads out between businesses, and keeps slow jobs off those that send recaps."""

import logging
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial

from django.db import Error, connection
from django.utils import timezone

from bookings.models import Job

from .claims import LEASE, claim, queue_due_jobs, renew
from .jobs import run
from .leases import renewing
from .nudging import nudge

QUICK_THREADS = 4
SLOW_THREADS = 12
LONGEST_JOB_SECONDS = 900
_ROUND_SECONDS = 0.25

logger = logging.getLogger(__name__)


class _Turns:
    """Hands out one lane's jobs, to each business in turn, and no more than `share` at a time to any."""

    def __init__(self, lane: Job.Lane, share: int) -> None:
        self.lane, self.share = lane, share
        self._running: Counter[int] = Counter()
        self._last_served = 0
        self._lock = threading.Lock()

    def take(self) -> Job | None:
        # Outside the lock: while the database is away, each thread would wait for the one before it.
        connection.ensure_connection()
        with self._lock:
            full = [business_id for business_id, count in self._running.items() if count >= self.share]
            if job := claim(self.lane, after=self._last_served, skipping=full):
                self._running[job.business_id] += 1
                self._last_served = job.business_id
            return job

    def run(self, job: Job) -> None:
        try:
            with renewing(partial(self._still_running, job), every=1, at_most=LONGEST_JOB_SECONDS):
                run(job)
        finally:
            with self._lock:
                self._running -= Counter([job.business_id])

    def _still_running(self, job: Job) -> None:
        if self.lane is Job.Lane.QUICK:
            nudge()  # The jobs behind it need another thread.
        if not LEASE * 0.8 <= job.due_at - timezone.now() <= LEASE:  # Above it, the clock has stepped back.
            renew(job)


class Lanes:
    """Quick jobs run on the threads that call `sweep`, which are Celery's. Slow ones get threads of their own."""

    def __init__(self) -> None:
        self._quick = _Turns(Job.Lane.QUICK, QUICK_THREADS // 2)
        self._slow = _Turns(Job.Lane.SLOW, SLOW_THREADS // 3)
        self._slow_threads = threading.BoundedSemaphore(SLOW_THREADS)
        self._stopping = False

    def fit_to(self, quick_threads: int) -> None:
        self._quick.share = max(quick_threads // 2, 1)

    def sweep(self, seconds: float) -> None:
        """Until no quick job is left for this thread, or the time is up."""
        deadline = time.monotonic() + seconds
        while self._run_a_round():
            if time.monotonic() > deadline:
                nudge()
                return

    def stop(self) -> None:
        """The jobs in hand finish, and no other begins. Safe in a signal handler."""
        self._stopping = True

    def join(self) -> None:
        """After `stop`, waits for the slow jobs."""
        for _ in range(SLOW_THREADS):
            self._slow_threads.acquire()

    def _run_a_round(self) -> bool:
        queue_due_jobs()
        self._add_a_slow_thread()
        ends, found = time.monotonic() + _ROUND_SECONDS, False
        while not self._stopping and (job := self._quick.take()):
            self._quick.run(job)
            found = True
            if time.monotonic() > ends:
                break
        return found

    def _add_a_slow_thread(self) -> None:
        if not self._stopping and self._slow_threads.acquire(blocking=False):
            threading.Thread(target=self._run_slow_jobs, name="slow-jobs", daemon=True).start()

    def _run_slow_jobs(self) -> None:
        try:
            while not self._stopping and (job := self._slow.take()):
                self._add_a_slow_thread()
                self._slow.run(job)
                queue_due_jobs()  # Such jobs often set their own next step.
        except Exception:
            logger.exception("Slow jobs wait for the next sweep")
        finally:
            with suppress(Error):
                connection.close()
            self._slow_threads.release()


lanes = Lanes()
