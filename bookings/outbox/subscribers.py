from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from bookings.models import Event, Job


@dataclass(frozen=True)
class Work:
    """What a handler is given. `subject_id` is the event's, or the one that a timer was set for."""

    business_id: int
    event: Event | None
    subject_id: int | None
    attempt: int
    more_events: tuple[Event, ...] = ()
    source: str = ""

    @property
    def events(self) -> tuple[Event, ...]:
        """Several only for a subscriber that takes batches."""
        return (self.event, *self.more_events) if self.event else ()


def _no_event(event: Event) -> bool:
    return False


@dataclass(frozen=True, kw_only=True)
class Subscriber:
    """`handle` runs outside any transaction, at least once, and is tried again if it raises.

    Jobs store `name`, so it must outlive a release. `wants` runs inside the writer's transaction and makes no query.
    `slow` is for work that may take seconds, or waits for a model or for a server that a business has chosen.
    One that `takes_batches` gets the events of a `batched_events` block together, in the slow lane.
    """

    name: str
    handle: Callable[[Work], None]
    wants: Callable[[Event], bool] = _no_event
    most_attempts: int | None = None
    longest_wait: timedelta = timedelta(minutes=1)
    on_giving_up: Callable[[Work], None] | None = None
    slow: bool = False
    takes_batches: bool = False

    @property
    def lane(self) -> Job.Lane:
        return Job.Lane.SLOW if self.slow else Job.Lane.QUICK

    def wait_after(self, attempt: int) -> timedelta:
        return min(timedelta(seconds=5 << min(attempt - 1, 20)), self.longest_wait)


SUBSCRIBERS: dict[str, Subscriber] = {}


def subscribe(*subscribers: Subscriber) -> None:
    """Call from `AppConfig.ready()`."""
    SUBSCRIBERS.update({subscriber.name: subscriber for subscriber in subscribers})
