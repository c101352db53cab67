"""Limits on guessing, kept in the database so that every process shares them."""

import ipaddress
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import connection
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import ngettext

from bookings.errors import Problem
from bookings.models.accounts import Attempts

_COUNT = """
    INSERT INTO bookings_attempts (key, count, resets_at) VALUES (%s, 1, %s)
    ON CONFLICT (key) DO UPDATE SET count = bookings_attempts.count + 1
    RETURNING count, resets_at
"""


class TooManyAttempts(Problem):
    code = "rate_limited"
    status = 429

    def __init__(self, wait: timedelta) -> None:
        minutes = math.ceil(wait.total_seconds() / 60)
        message = ngettext(
            "Too many attempts. Try again in %(n)d minute.", "Too many attempts. Try again in %(n)d minutes.", minutes
        )
        super().__init__(message % {"n": minutes})


@dataclass(frozen=True)
class Limit:
    """`most` attempts at `subject`. A `shared` one counts other people's too, so one success does not clear it."""

    subject: str
    most: int
    window: timedelta = timedelta(minutes=15)
    shared: bool = False

    @property
    def key(self) -> str:
        # People type passwords into the box for their name.
        return salted_hmac("creneau.attempts", self.subject.encode(errors="replace"), algorithm="sha256").hexdigest()


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.ip_network((int(parsed), 64), strict=False))
    return address


def count(*limits: Limit) -> None:
    """Stops at the first limit that is spent, so give the narrowest first. Call it outside any transaction."""
    now = timezone.now()
    Attempts.objects.filter(resets_at__lte=now).delete()
    with connection.cursor() as cursor:
        for limit in limits:
            cursor.execute(_COUNT, [limit.key, now + limit.window])
            attempts, resets_at = cursor.fetchone()
            if attempts > limit.most:
                raise TooManyAttempts(resets_at - now)


@contextmanager
def guessing(*limits: Limit) -> Iterator[None]:
    """The block raises for a wrong guess. It is counted beforehand, so guesses sent at once gain nothing."""
    count(*limits)
    yield
    for limit in limits:
        counter = Attempts.objects.filter(key=limit.key)
        if limit.shared:
            counter.update(count=F("count") - 1)
        else:
            counter.delete()
