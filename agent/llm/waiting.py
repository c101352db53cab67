"""What a thread does before it waits for seconds, so that pages go on being served."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


class WaitingRoom:
    """Counts this process's threads that wait for one thing. `creneau web` has a spare thread for each seat."""

    def __init__(self) -> None:
        self._seated = 0
        self._lock = threading.Lock()

    @contextmanager
    def seat(self, *, among: int, otherwise: Exception) -> Iterator[None]:
        with self._lock:
            if self._seated >= among:
                raise otherwise
            self._seated += 1
        try:
            yield
        finally:
            with self._lock:
                self._seated -= 1


def give_the_connection_back() -> None:
    """So that waiting cannot empty the pool. `creneau eval` keeps its own, for a transaction that it undoes."""
    if not connection.in_atomic_block:
        connection.close()
