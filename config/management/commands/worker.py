import os
import warnings
from typing import Any

from celery import signals
from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from agent.encoder import never_wait
from bookings.outbox.lanes import QUICK_THREADS, lanes
from config import queue
from config.celery import app
from config.database import disconnect, schema_locked


class Command(BaseCommand):
    help = "Run a Celery worker alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--threads", type=int, default=QUICK_THREADS, help="quick jobs at a time; default: %(default)s"
        )
        parser.add_argument("--nice", type=int, default=0, help="how far to yield the processor, up to 19; default: 0")

    def handle(self, *args: Any, threads: int, nice: int, **options: Any) -> None:
        os.nice(nice)
        never_wait()
        if settings.QUEUE_IN_DATABASE:
            # `migrate` has not made the queue if it ran with another broker.
            with schema_locked():
                queue.install()
        disconnect()
        # The command has run Django's checks, or was told to skip them.
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # The danger that Celery sees in root is pickled messages, which this application does not accept.
        warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
        worker = app.Worker(
            # Jobs mostly wait for other servers, and a process apiece would cost far more memory.
            pool_cls="threads",
            concurrency=threads,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        lanes.fit_to(threads)
        signals.worker_shutting_down.connect(lambda **details: lanes.stop(), weak=False)
        worker.start()
        lanes.stop()
        lanes.join()
        if worker.exitcode:
            raise CommandError("The worker stopped on an error.")
