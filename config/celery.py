"""The Celery application. config/settings/jobs.py holds its settings."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("creneau")
app.config_from_object("django.conf:settings", namespace="CELERY")
# Celery's "current" application is per thread; other threads would fall back on one that dials localhost.
app.set_default()
