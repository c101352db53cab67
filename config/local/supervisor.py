"""Runs `creneau` commands as child processes, restarts those that die, and leaves none behind."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from config.catalogues import ROOT
from config.local.locks import Lock

logger = logging.getLogger(__name__)

STOP_SECONDS = 7
_STEADY_SECONDS = 30
_SUPERVISED = "CRENEAU_SUPERVISED"


class Child:
    """A command in a process group of its own, so that a signal can reach everything that it has forked."""

    def __init__(self, arguments: Sequence[str], *, environment: Mapping[str, str], lock: Lock) -> None:
        """The child inherits `lock`, which stays taken for as long as any of its processes lives."""
        self.name = arguments[0]
        self._command = [sys.executable, str(ROOT / "manage.py"), *arguments]
        self._environment = {**os.environ, **environment, _SUPERVISED: "1"}
        self._lock = lock
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = self._restart_at = self._pause = 0.0

    def start(self) -> None:
        self._started_at = time.monotonic()
        self._process = subprocess.Popen(
            self._command,
            env=self._environment,
            stdin=subprocess.PIPE,  # see stop_with_supervisor()
            pass_fds=[self._lock.descriptor],
            process_group=0,
        )

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def keep_alive(self) -> None:
        """Restart it if it has died: at once the first time, then more slowly while it keeps dying."""
        now = time.monotonic()
        if self._process and not self.is_running():
            if now - self._started_at > _STEADY_SECONDS:
                self._pause = 0
            logger.warning("%s ended with status %s; restarting it", self.name, self._process.returncode)
            self.kill(after=0)
            self._restart_at = now + self._pause
            self._pause = min(self._pause * 2 + 1, 15)
        if not self._process and now >= self._restart_at:
            self.start()

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.terminate()

    def kill(self, *, after: float) -> None:
        """Give it `after` seconds to end, then kill whatever remains of its group."""
        if not self._process:
            return
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(after)
        # macOS answers PermissionError for a group of zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self._process = None


def stop_all(children: Sequence[Child]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.kill(after=max(deadline - time.monotonic(), 0))


def stop_with_supervisor() -> None:
    """In a child: stop when the supervisor is gone, even by SIGKILL. Its end of our standard input closes then."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(_SUPERVISED, None):
        threading.Thread(target=watch, name="supervisor-watch", daemon=True).start()
