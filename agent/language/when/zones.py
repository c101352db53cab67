"""Converts "3pm EST" to the business's time."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from agent.language.grammar import Terms
from agent.language.when import dates
from agent.language.when.values import DAY_MINUTES, LAST_MINUTE, Clock, Days, Hours, Meaning, Mention, Other, Setting


def in_local_time(mentions: list[Mention], terms: Terms, setting: Setting) -> list[Mention]:
    """A zone holds for every hour in the message. One that cannot be applied is asked about."""
    timed = [mention for mention in mentions if isinstance(mention.value, Clock) or _is_a_bound(mention.value)]
    named = next(((each, place) for each in timed if (place := _zone_after(each, terms))), None)
    if setting.now is None or named is None:
        return mentions
    mention, place = named
    puzzled = [*mentions, Mention(Other.PUZZLE, mention.start, place + 1 + (not terms[place].has("zone")))]
    if not terms[place].tags.get("zone", "").strip("?") or terms.at(place + 1).text in ("+", "-"):
        return puzzled
    days = (dates.edges(each.value, setting.today)[0] for each in mentions if isinstance(each.value, Days))
    noon = datetime.combine(next(filter(None, days), setting.today), time(12), ZoneInfo(terms[place].tags["zone"]))
    gap = (noon.astimezone(setting.now.tzinfo).replace(tzinfo=None) - noon.replace(tzinfo=None)) // timedelta(minutes=1)
    carries = {(minutes + gap) // DAY_MINUTES for each in timed for minutes in _minutes(each.value)}
    if len(carries) != 1:
        return puzzled
    carry = carries.pop()
    return [replace(each, value=_moved(each.value, gap - carry * DAY_MINUTES, carry)) for each in mentions]


def _is_a_bound(value: Meaning) -> bool:
    return isinstance(value, Hours) and value.bound


def _zone_after(mention: Mention, terms: Terms) -> int | None:
    """The place of the zone's name. In "3pm Tokyo time" it is one that the lists lack."""
    place = mention.end + (terms.at(mention.end).text in (",", "("))
    term = terms.at(place)
    if term.has("zone"):
        return place
    is_unknown = not term.tags and term.text.isalpha() and terms.at(place + 1).text == "time"
    return place if is_unknown else None


def _minutes(value: Meaning) -> list[int]:
    if isinstance(value, Hours):
        return [minutes for minutes in (value.earliest, value.latest) if 0 < minutes < LAST_MINUTE]
    return [value.minutes] if isinstance(value, Clock) else []


def _moved(value: Meaning, minutes: int, days: int) -> Meaning:
    if isinstance(value, Clock):
        return Clock(value.minutes + minutes, settled=True)
    if isinstance(value, Hours) and value.bound:
        earliest, latest = (edge + minutes * (0 < edge < LAST_MINUTE) for edge in (value.earliest, value.latest))
        return Hours(earliest, latest, bound=True)
    if isinstance(value, Days):
        weekdays = frozenset((weekday + days) % 7 for weekday in value.weekdays)
        return replace(value, first=_on(value.first, days), last=_on(value.last, days), weekdays=weekdays)
    return value


def _on(day: date | None, days: int) -> date | None:
    return day and day + timedelta(days=days)
