"""Effects. A write stores an event and one job for each subscriber in its own transaction; Celery runs them later."""

from . import tasks
from .events import emit, set_timer
from .subscribers import Subscriber, Work, subscribe

__all__ = ["Subscriber", "Work", "emit", "set_timer", "subscribe", "tasks"]
