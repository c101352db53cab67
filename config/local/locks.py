"""File locks. The kernel frees them when their holders die, so unlike pid files they are never stale."""

import fcntl
import os
import time
from pathlib import Path
from types import TracebackType
from typing import Self


class Lock:
    """An open lock file. Closing it frees the lock, unless a child process has inherited `descriptor`."""

    def __init__(self, path: Path) -> None:
        self.descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        os.close(self.descriptor)

    def take(self, *, wait: float = 0) -> bool:
        """Become the only holder, if that is possible within `wait` seconds."""
        deadline = time.monotonic() + wait
        while True:
            try:
                fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.02)
            else:
                return True

    def share(self) -> None:
        fcntl.flock(self.descriptor, fcntl.LOCK_SH)

    def release(self) -> None:
        """Free the lock, also on behalf of the children that inherited it."""
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)
