"""Makes a row play the same on any day: the same clock, references, tokens and codes."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time
from random import Random
from unittest.mock import patch

import time_machine

from bookings.scheduling.catalogue import Catalogue

MONDAY, MORNING = date(2027, 3, 1), time(8)


@contextmanager
def repeatable(catalogue: Catalogue) -> Iterator[None]:
    """Only for work that is undone, since what it draws can be guessed."""
    now = datetime.combine(MONDAY, MORNING, catalogue.zone).astimezone(UTC)
    draws = patch.multiple(secrets, randbelow=Random(0).randrange, token_bytes=Random(1).randbytes)
    with time_machine.travel(now.timestamp(), tick=False), draws:
        yield
