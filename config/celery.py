"""The Celery application. config/settings/jobs.py holds its settings."""

import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("creneau")
app.config_from_object("django.conf:settings", namespace="CELERY")
# Celery's "current" application is per thread; other threads would fall back on one that dials localhost.
app.set_default()


@signals.setup_logging.connect
def keep_django_logging(**kwargs: object) -> None:
    """Having a receiver stops Celery from replacing the logging that the settings describe."""
