"""How a business wants its messages sent. Needs a scope."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bookings.models.messages import MessageSettings
from bookings.scheduling.hours import ONE_DAY, instant, minute_of_day, wall_time


def message_settings() -> MessageSettings:
    return MessageSettings.objects.first() or MessageSettings()


def end_of_quiet_hours(preferences: MessageSettings, now: datetime, zone: ZoneInfo) -> datetime | None:
    """None outside quiet hours."""
    local, begin, end = now.astimezone(zone), preferences.quiet_from, preferences.quiet_until
    clock = local.time()
    if not (begin <= clock < end if begin <= end else clock >= begin or clock < end):
        return None
    day = local.date() if clock < end else local.date() + ONE_DAY
    until = instant(wall_time(day, minute_of_day(end), zone))
    # In the hour that a clock change repeats, the end may already have passed once.
    return until if until > now else None
