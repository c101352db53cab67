"""Days and times as a command carries them, to and from the parsers' `When`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from agent.language.when import Shift, When

from .commands import SetTimes, Weekday, Window

_WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


def weekday_names(numbers: Iterable[int]) -> tuple[Weekday, ...]:
    return tuple(_WEEKDAYS[number] for number in sorted(numbers))


def weekday_numbers(names: Iterable[Weekday]) -> frozenset[int]:
    return frozenset(map(_WEEKDAYS.index, names))


def window_of(when: When) -> Window:
    days = weekday_names(when.weekdays)
    return Window(when.date, days, when.first_day, when.last_day, when.time, when.earliest, when.latest, when.any_month)


def times_of(when: When) -> SetTimes:
    return SetTimes(
        windows=tuple(window for window in map(window_of, (when, *when.alternatives)) if window != Window()),
        not_weekdays=weekday_names(when.excluded_weekdays),
        not_dates=tuple(sorted(when.excluded_dates)),
        not_times=tuple(sorted(when.excluded_times)),
        any_time=when.anytime,
        shift=when.shift.value if when.shift else "",
        by_minutes=when.step_minutes,
        same_time=when.same_time,
        same_day=when.same_day,
    )


def when_in(window: Window) -> When:
    return When(
        date=window.date,
        weekdays=weekday_numbers(window.weekdays),
        first_day=window.first_day,
        last_day=window.last_day,
        time=window.time,
        earliest=window.earliest,
        latest=window.latest,
        any_month=window.any_month,
    )


def when_of(times: SetTimes) -> When:
    first, *others = map(when_in, times.windows or (Window(),))
    return replace(
        first,
        alternatives=tuple(others),
        excluded_weekdays=weekday_numbers(times.not_weekdays),
        excluded_dates=frozenset(times.not_dates),
        excluded_times=frozenset(times.not_times),
        anytime=times.any_time,
        shift=Shift(times.shift) if times.shift else None,
        step_minutes=times.by_minutes,
        same_time=times.same_time,
        same_day=times.same_day,
    )
