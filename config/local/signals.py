"""Turns every request to stop into KeyboardInterrupt, so that `finally` blocks get to stop what was started."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_REQUESTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt_on_stop_requests() -> None:
    last = -math.inf

    def interrupt(number: int, frame: object) -> None:
        nonlocal last
        # make passes on a signal that its whole group has received. That echo must not cut the cleaning short.
        if time.monotonic() - last > 0.5:
            last = time.monotonic()
            raise KeyboardInterrupt

    for request in _REQUESTS:
        under_nohup = request == signal.SIGHUP and signal.getsignal(request) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(request, interrupt)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a block that is already stopping things, and that a second Ctrl-C would leave half done."""
    requests = _REQUESTS if threading.current_thread() is threading.main_thread() else ()
    previous = {request: signal.signal(request, signal.SIG_IGN) for request in requests}
    try:
        yield
    finally:
        for request, handler in previous.items():
            signal.signal(request, handler)
