import os
from typing import Any

from django.core.management import BaseCommand

from config.celery import app
from config.database import disconnect


class Command(BaseCommand):
    help = "Run Celery beat alone. It asks the workers to sweep the outbox every few seconds."

    def handle(self, *args: Any, **options: Any) -> None:
        disconnect()
        # The command has run Django's checks, or was told to skip them.
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        app.Beat(quiet=True).run()
