"""Turns mentions into ranges and bounds ("de 15h à 17h", "before friday"), and settles morning or afternoon."""

from dataclasses import replace
from datetime import date

from agent.language.grammar import EDGE, Term, Terms
from agent.language.when import dates
from agent.language.when.dates import DAY
from agent.language.when.values import LAST_MINUTE, NOON, Clock, Days, Hours, Meaning, Mention, Moment, Other, Step

# With nothing else to go by, "at 6:30" is in the evening and "at 7" in the morning.
_FIRST_MORNING_MINUTE = 7 * 60
_BOUNDS = ("after", "before", "from", "until")
_BOUND_DISTANCE = 3


def apply_bounds(mentions: list[Mention], terms: Terms, today: date) -> list[Mention]:
    mentions = _split_parts_of_today(mentions, terms, today)
    mentions = [_complete(mentions, index, terms, today) for index in range(len(mentions))]
    is_a_move = terms.has("move")
    joined: list[Mention] = []
    for mention in mentions:
        if joined and not is_a_move and (both := _as_range(joined[-1], mention, terms, today)):
            joined[-1] = both
        else:
            joined.append(mention)
    return [_as_bound(mention, terms, today, is_a_move) for mention in joined]


def _split_parts_of_today(mentions: list[Mention], terms: Terms, today: date) -> list[Mention]:
    """Make a day and a part of it out of "tonight", "that morning" and "in two hours"."""
    split = []
    for mention in mentions:
        last = terms[mention.end - 1]
        if isinstance(value := mention.value, Moment):
            hours = Hours(latest=value.minutes, bound=True) if value.is_a_limit else Clock(value.minutes, settled=True)
            days = Days(today if value.is_a_limit else value.day, value.day)
            split += [replace(mention, value=days), *[replace(mention, value=hours)] * bool(days.date)]
        elif last.has("part") and last.has("same_day"):
            split += [replace(mention, value=Other.SAME_DAY), replace(mention, value=Hours.parse(last.tags["part"]))]
        elif last.has("part") and (last.has("relative") or isinstance(mention.value, Days)):
            split.append(replace(mention, value=Days(today, today)))
            split.append(replace(mention, value=Hours.parse(last.tags["part"])))
        else:
            split.append(mention)
    return split


def _complete(mentions: list[Mention], index: int, terms: Terms, today: date) -> Mention:
    """Take from a mention's neighbours what it leaves out: the month, the half of the day, the day before."""
    mention = mentions[index]
    value = mention.value
    following = mentions[index + 1] if index + 1 < len(mentions) else None
    partner = following.value if following and _link(mention, following, terms).has("to", "dash", "and", "or") else None
    if isinstance(value, Days) and value.floating and value.date and isinstance(partner, Days) and partner.date:
        day = dates.valid_date(partner.date.year, partner.date.month, value.date.day)
        if day and day < partner.date and not partner.floating:
            return replace(mention, value=Days(day, day))
    previous = mentions[index - 1].value if index else None
    is_the_day_after = isinstance(value, Step) and terms[mention.start].has("day_after")
    if is_the_day_after and isinstance(previous, Days) and (eve := dates.edges(previous, today)[1]):
        return replace(mention, value=Days(eve + DAY, eve + DAY))
    if isinstance(value, Clock) and not value.settled:
        nearby = sorted(mentions[max(index - 3, 0) : index + 4], key=lambda other: _distance(mention, other))
        own = [other for other in nearby if not (_is_refused(other, terms) or _is_apart(mention, other, nearby, terms))]
        parts = [other.value for other in own if isinstance(other.value, Hours)]
        return replace(mention, value=Clock(_settle(value.minutes, parts[0] if parts else None, partner), True))
    return mention


def _link(left: Mention, right: Mention, terms: Terms) -> Term:
    """The one word between two mentions, articles aside. In "du 12 au 15" it is the article."""
    gap = [term for term in terms[left.end : right.start] if term.has("to") or not term.has("the")]
    if not gap and terms[right.start].has("to"):
        return terms[right.start]
    return gap[0] if len(gap) == 1 else EDGE


def _distance(one: Mention, other: Mention) -> int:
    return max(one.start - other.end, other.start - one.end)


def _is_apart(one: Mention, other: Mention, mentions: list[Mention], terms: Terms) -> bool:
    """In "Tuesday morning or Friday after 2", the morning is Tuesday's alone."""
    start, end = min(one.end, other.end), max(one.start, other.start)
    has_a_day = any(isinstance(each.value, Days) and start <= each.start < end for each in mentions)
    return has_a_day and any(term.has("or") for term in terms[start:end])


def _is_refused(mention: Mention, terms: Terms) -> bool:
    return any(terms.at(mention.start - back).has("not", "except", "unable") for back in (1, 2))


def _settle(minutes: int, part: Hours | None, partner: Meaning | None) -> int:
    morning, afternoon = minutes % NOON, minutes % NOON + NOON
    if isinstance(partner, Clock) and partner.settled and afternoon < partner.minutes:
        return afternoon
    if part and morning < 60:
        return morning if part.earliest >= 19 * 60 else afternoon
    if part and part.latest < NOON:
        return morning
    if part and part.earliest >= NOON and (morning < 9 * 60 or part.latest > afternoon):
        return afternoon
    return afternoon if morning < _FIRST_MORNING_MINUTE else morning


def _as_range(left: Mention, right: Mention, terms: Terms, today: date) -> Mention | None:
    link = _link(left, right, terms)
    between = any(terms.at(left.start - back).has("between") for back in (1, 2))
    if not (link.has("to", "dash", "until") or (between and link.has("and"))):
        return None
    one, other = left.value, right.value
    if isinstance(one, Clock) and isinstance(other, Clock):
        end = other.minutes if other.minutes > one.minutes else min(other.minutes + NOON, LAST_MINUTE)
        return Mention(Hours(one.minutes, end, bound=True), left.start, right.end) if end > one.minutes else None
    if not (isinstance(one, Days) and isinstance(other, Days)):
        return None
    if len(one.weekdays) == len(other.weekdays) == 1:
        start, length = min(one.weekdays), (min(other.weekdays) - min(one.weekdays)) % 7
        return Mention(Days(weekdays=frozenset((start + n) % 7 for n in range(length + 1))), left.start, right.end)
    first, _ = dates.edges(one, today)
    _, last = dates.edges(other, first or today)
    if first and last and other.floating:
        last = dates.next_day_of_month(last.day, first)
    return Mention(Days(first, last), left.start, right.end) if first and last and first < last else None


def _as_bound(mention: Mention, terms: Terms, today: date, is_a_move: bool) -> Mention:
    start, end = mention.start, mention.end
    while mention.start - start < _BOUND_DISTANCE and terms.at(start - 1).has("the", "about"):
        start -= 1
    if kind := next((tag for tag in _BOUNDS if terms.at(start - 1).has(tag)), None):
        start -= 1
    elif terms.at(end).has("onwards") and not terms.at(end + 1).has("hour", "clock", "noon"):
        kind, end = terms[end].tags["onwards"], end + 1
    value = mention.value
    if kind is None or (kind == "from" and is_a_move):
        return mention
    if isinstance(value, Days):
        return Mention(_bound_days(kind, value, today), start, end)
    if isinstance(value, Clock):
        return Mention(_bound_hours(kind, value.minutes, value.minutes), start, end)
    if isinstance(value, Hours) and not value.bound:
        return Mention(_bound_hours(kind, value.earliest, value.latest), start, end)
    return mention


def _bound_days(kind: str, days: Days, today: date) -> Days:
    first, last = dates.edges(days, today)
    if kind == "from":
        return Days(first, None)
    if kind == "until":
        return Days(None, last)
    return Days(last and last + DAY, None) if kind == "after" else Days(None, first and first - DAY)


def _bound_hours(kind: str, earliest: int, latest: int) -> Hours:
    if kind in ("after", "from"):
        return Hours(earliest=latest if kind == "after" else earliest, bound=True)
    return Hours(latest=(earliest - 1) % (2 * NOON) if kind == "before" else latest, bound=True)
