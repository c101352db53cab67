"""Renews leases while their work runs, so that they can be short and a dead process is soon replaced."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import connection

_TICK_SECONDS = 0.5

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class _Lease:
    renew: Callable[[], object]
    every: float
    next_at: float
    last_at: float


class _Renewer:
    """One thread for the whole process, since most work ends before its first renewal."""

    def __init__(self) -> None:
        self._leases: set[_Lease] = set()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @contextmanager
    def __call__(self, renew: Callable[[], object], *, every: float, at_most: float) -> Iterator[None]:
        """Calls `renew` from another thread, `every` so many seconds. Work that outlasts `at_most` is taken to hang.

        A last call may come just after the block, so `renew` must check that the lease is still its own.
        """
        now = time.monotonic()
        lease = _Lease(renew, every, now + every, now + at_most)
        # Another thread's connection could not see the rows of an open transaction.
        if not connection.in_atomic_block:
            self._add(lease)
        try:
            yield
        finally:
            with self._lock:
                self._leases.discard(lease)

    def _add(self, lease: _Lease) -> None:
        with self._lock:
            self._leases.add(lease)
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._keep_renewing, name="leases", daemon=True)
                self._thread.start()

    def _keep_renewing(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                if not self._leases:
                    self._thread = None
                    return
                now = time.monotonic()
                due = [lease for lease in self._leases if lease.next_at <= now < lease.last_at]
            for lease in due:
                lease.next_at = now + lease.every
                try:
                    lease.renew()
                except Exception as error:
                    logger.warning("A lease could not be renewed (%s)", type(error).__name__)
                    connection.close()
            connection.close()


renewing = _Renewer()
