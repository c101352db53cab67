"""Créneau's parts as separate processes, each with a home folder of its own, as if on several machines."""

import os
import signal
import subprocess
from contextlib import suppress

from tests.server import CRENEAU, PATIENCE, Server, wait_until


class Machine(Server):
    """Runs one command in place of `up`."""

    def __init__(self, home, *command, **environment):
        super().__init__(home, SECRET_KEY="the-same-on-every-machine-" * 2, **environment)
        self.command = [*command, "--port", str(self.port)] if command[0] == "web" else command
        self.log = self.home.with_suffix(".log")

    def __exit__(self, *exception):
        self.kill()
        if self.process:
            print(f"{self.home.name}:\n{self.output}")  # pytest shows it if the test has failed

    def launch(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*CRENEAU, *self.command, "--skip-checks"],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def serving(self):
        wait_until(lambda: self.status() == 200 or not self.is_running())
        assert self.is_running(), self.output
        return self

    def is_running(self):
        return self.process.poll() is None

    def kill(self):
        if self.process and self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait(PATIENCE)

    @property
    def output(self):
        return self.log.read_text(errors="replace")
