"""Celery: the broker that CELERY_BROKER_URL names, else a queue in the database."""

from typing import Any

from config.settings.environment import url

_url = url("CELERY_BROKER_URL", {"redis", "rediss", "redis+socket", "amqp", "amqps", "memory"}, "redis://host:6379/0")

QUEUE_IN_DATABASE = not _url

# The outbox's sweep makes up for any lost message, so a publisher gives up at once and never holds up a request.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_TIMEOUT = 1
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"max_retries": 0, "visibility_timeout": 120}

if QUEUE_IN_DATABASE:
    CELERY_BROKER_TRANSPORT = "config.queue:Transport"
    CELERY_BROKER_URL = "database"
    # The default pause of a second after an empty read stalls a burst.
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"wait_time_seconds": 1, "poll_interval_ms": 100, "polling_interval": 0.01}
else:
    CELERY_BROKER_URL = _url
    if _url.startswith("redis"):
        CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": 1, "socket_timeout": 2}

# A worker, unlike a publisher, waits for the broker for as long as it takes.
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None

CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 16
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

# All other timed work is rows in the outbox. So beat keeps its schedule in memory, and no crash can corrupt it.
CELERY_BEAT_SCHEDULER = "config.beat:Scheduler"
# `expiration` is a length of time, for the broker. `expires` is a date, which a worker with another clock may be past.
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "bookings.outbox.sweep", "schedule": 5, "options": {"expiration": 30}},
    "clock": {"task": "config.bring_jobs_back", "schedule": 10, "options": {"expiration": 30}},
    "routines": {"task": "bookings.outbox.start_routines", "schedule": 60, "options": {"expiration": 60}},
    "counters": {"task": "bookings.limits.forget_old_counters", "schedule": 600, "options": {"expiration": 600}},
}
