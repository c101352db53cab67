from typing import Any

from django.conf import settings
from django.core.management.commands import migrate

from config import queue
from config.database import schema_locked


class Command(migrate.Command):
    """Django's, safe to run from several processes at once, which also creates Celery's queue."""

    def handle(self, *args: Any, **options: Any) -> None:
        with schema_locked():
            if settings.QUEUE_IN_DATABASE and not (options["plan"] or options["check_unapplied"]):
                queue.install()
            super().handle(*args, **options)
