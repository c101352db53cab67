"""Reads a range of hours as people type it: "08:30-12:30", "9h-12h30", "9-5" or "1-5pm"."""

import re
from dataclasses import dataclass

from .hours import DAY_MINUTES, Shift

_NOON = 12 * 60
# Few start work before this, so "2-6" may well mean the afternoon.
_EARLY = 6 * 60
_TIME = r"(\d{1,2})(?:\s*(?:[:.]\s*(?=\d)|h\s*)(\d\d)?|(\d\d))?\s*(?:([ap])\.?\s?m?\.?)?"
_RANGE = re.compile(rf"(?:(?:de|from)\s+)?{_TIME}\s*(?:[-–—−]|to|à)\s*{_TIME}", re.IGNORECASE)
_IN_FULL = re.compile(r"\d\d:\d\d\s*-\s*\d\d:\d\d")


class AmbiguousHours(ValueError):
    def __init__(self, first: Shift, second: Shift) -> None:
        super().__init__(first, second)
        self.first, self.second = first, second


@dataclass(frozen=True)
class _Time:
    """`is_open` if it could be on either side of noon. `minutes` is then the morning's, or 12:xx."""

    minutes: int
    is_open: bool
    half: str


def read_shift(typed: str) -> Shift:
    """Raises ValueError. Hours written in full, like "22:00-02:00", always mean what they say."""
    text = typed.strip()
    if _IN_FULL.fullmatch(text):
        return Shift.parse(text)
    match = _RANGE.fullmatch(text)
    if not match:
        raise ValueError(typed)
    opens, closes = _time(*match.groups()[:4]), _time(*match.groups()[4:])
    if opens.minutes == DAY_MINUTES:
        raise ValueError(typed)
    if opens.is_open and closes.half:
        return _by_its_end(opens.minutes, closes)
    if not closes.is_open:
        return _shift(opens.minutes, closes.minutes)
    shift = Shift(opens.minutes, _next(closes.minutes, opens.minutes))
    if opens.is_open and opens.minutes < _EARLY and shift.end < _NOON:
        raise AmbiguousHours(Shift(shift.start + _NOON, shift.end + _NOON), shift)
    if not (opens.is_open or opens.half) and opens.minutes > _NOON and shift.end <= DAY_MINUTES:
        # "14-6": on the 24-hour clock that it began with, this ends the next morning.
        raise AmbiguousHours(shift, _shift(opens.minutes, closes.minutes))
    return shift


def _time(hour: str, after_mark: str | None, joined: str | None, half: str | None) -> _Time:
    hours, minutes = int(hour), int(after_mark or joined or 0)
    if minutes > 59 or hours * 60 + minutes > DAY_MINUTES or (half and hours > 12 and half.lower() == "a"):
        raise ValueError(hour)
    if half and hours <= 12:
        return _Time((hours % 12 + (12 if half.lower() == "p" else 0)) * 60 + minutes, False, half.lower())
    return _Time(hours * 60 + minutes, hours <= 12 and not hour.startswith("0"), "")


def _by_its_end(opens: int, closes: _Time) -> Shift:
    """The start is the last such time before the end: "1-5pm" and "9-5pm" both are what they seem."""
    start = (closes.minutes - (closes.minutes - opens - 1) % _NOON - 1) % DAY_MINUTES
    if closes.half == "p" and start >= _NOON + _EARLY and start < closes.minutes:
        raise AmbiguousHours(Shift(start, closes.minutes), Shift(start - _NOON, closes.minutes))
    return _shift(start, closes.minutes)


def _next(minutes: int, after: int) -> int:
    """The first time that a 12-hour clock shows `minutes`."""
    return after + (minutes - after - 1) % _NOON + 1


def _shift(start: int, end: int) -> Shift:
    if start == end:
        raise ValueError(start)
    return Shift(start, end if end > start else end + DAY_MINUTES)
