"""Says which request or job a log line belongs to, whoever writes the line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

_labels: ContextVar[Mapping[str, str | int]] = ContextVar("log_labels", default=MappingProxyType({}))


def log_labels() -> Mapping[str, str | int]:
    return _labels.get()


@contextmanager
def logged_as(**labels: str | int) -> Iterator[None]:
    """Labels are not masked, so they hold ids and names from the code, never a user's text."""
    token = _labels.set({**_labels.get(), **labels})
    try:
        yield
    finally:
        _labels.reset(token)
