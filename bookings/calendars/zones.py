"""Finds the zone behind a name that a file uses without defining it."""

import re
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

# As Outlook shows zones: "(UTC+01:00) Brussels, Copenhagen, Madrid, Paris".
_LABEL = re.compile(r"\(?(?:UTC|GMT) ?(?:([+-])(\d\d?)[:.]?(\d\d)?)?\)?(.*)", re.IGNORECASE)


def zone_named(name: str) -> str | None:
    """The IANA name for an IANA name in any case or behind a vendor's prefix, a Windows name or an Outlook label."""
    name = name.replace("\\", "").strip()
    steps = name.lower().split("/")
    for first in range(len(steps)):
        if known := _by_name().get("/".join(steps[first:])):
            return known
    if label := _LABEL.fullmatch(name):
        sign, hours, minutes, places = label.groups()
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        return _by_label(-offset if sign == "-" else offset, places.lower())
    return None


@cache
def _by_name() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()} | {
        name.lower(): zone for name, zone in WINDOWS_TO_OLSON.items()
    }


def _by_label(offset: timedelta, places: str) -> str | None:
    """The zone at that offset which the label names most fully, else one that keeps that offset all year."""
    named = [
        (len(place), zone)
        for name, zone in _by_name().items()
        if (place := name.rpartition("/")[2].replace("_", " ").removesuffix(" standard time")) in places
        and re.search(rf"\b{re.escape(place)}\b", places)
        and min(_offsets(zone)) == offset
    ]
    steady = (zone for zone in sorted(WINDOWS_TO_OLSON.values()) if _offsets(zone) == {offset})
    return max(named)[1] if named else next(steady, None)


def _offsets(zone: str) -> set[timedelta]:
    return {datetime(2025, month, 15, tzinfo=ZoneInfo(zone)).utcoffset() or timedelta() for month in (1, 7)}
