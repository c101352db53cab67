"""Effects. A write stores an event and one job for each subscriber in its own transaction; Celery runs them later."""

from . import tasks
from .events import batched_events, emit, set_timer, set_timers
from .subscribers import Subscriber, Work, subscribe

__all__ = ["Subscriber", "Work", "batched_events", "emit", "set_timer", "set_timers", "subscribe", "tasks"]
