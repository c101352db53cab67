"""Days that count from another ("the Friday before March 20"), and those that count from something unknown."""

from collections.abc import Iterator
from datetime import date

from agent.language.grammar import Terms
from agent.language.when import dates
from agent.language.when.dates import DAY, WEEK, on
from agent.language.when.distances import days_in, leads_on
from agent.language.when.values import (
    DAY_MINUTES,
    WEEK_MINUTES,
    Clock,
    Days,
    Hours,
    Meaning,
    Mention,
    Other,
    Setting,
    Step,
)

_LONGEST_NAME = 4


def apply_counting(mentions: list[Mention], terms: Terms, setting: Setting) -> list[Mention]:
    """Replace the mentions inside each such phrase by what the whole phrase means."""
    places = {index: mention for mention in mentions for index in range(mention.start, mention.end)}
    found: list[Mention] = []
    covered: set[int] = set()
    for index, term in enumerate(terms):
        if term.has("counts", "step", "holidays", "beyond") and index not in covered:
            for mention in _phrase_at(index, terms, places, setting):
                found.append(mention)
                covered.update(range(mention.start, mention.end))
    kept = [mention for mention in mentions if covered.isdisjoint(range(mention.start, mention.end))]
    return sorted([*kept, *found], key=lambda mention: mention.start)


def _phrase_at(index: int, terms: Terms, places: dict[int, Mention], setting: Setting) -> Iterator[Mention]:
    term, following = terms[index], terms.at(index + 1)
    if term.has("holidays"):
        start = index - terms.at(index - 1).has("the")
        if terms.at(start - 1).has("counts", "during", "at", "than") and (setting.expected or setting.asks):
            yield Mention(Other.PUZZLE, start - 1, index + 1)
        return
    if term.has("beyond") and not term.has("counts"):
        if following.has("weekday"):
            for meaning in _from_the_booking(1, Terms([term, following]), setting.today):
                yield Mention(meaning, index, index + 2)
        return
    if term.has("step"):
        if following.has("of") or (term.has("open_ended") and leads_on(following)):
            yield from _counted(index, index, terms, places, setting)
        return
    head = index - 1 - terms.at(index - 1).has("just")
    is_inside_a_day = head in places and places[head].start < head - 1
    if terms.at(head).has("period", "weekday", "weekdays") and not is_inside_a_day:
        start = head - terms.at(head - 1).has("the", "count", "article", "few")
        if start < head or following.has("feast") or terms.at(index + 2).has("feast"):
            phrase = list(_counted(start, index, terms, places, setting))
            if phrase:
                yield from phrase
                return
    if head in places and isinstance(places[head].value, Hours) and not setting.expected:
        head = places[head].start - 1  # "Thursday morning before my shift", and not "every morning before my shift".
    is_a_day = head in places and isinstance(places[head].value, Days | Hours)
    if (is_a_day or (setting.expected and index == 0)) and (end := _unknown_until(index, terms, places)):
        yield Mention(Other.PUZZLE, index, end)


def _counted(start: int, index: int, terms: Terms, places: dict[int, Mention], setting: Setting) -> Iterator[Mention]:
    """The phrase whose head runs from `start` up to "before" or "after", at `index`."""
    head = Terms(terms[start : index + 1])
    sign = int(head[-1].tags.get("counts") or int(head[-1].tags["step"]) // DAY_MINUTES)
    if anchor := _anchor(index, terms, places):
        assert isinstance(anchor.value, Days)
        first, last = dates.edges(anchor.value, setting.today)
        day = last if sign > 0 else first
        if day and not (head[0].has("article") and head.has("weekday", "weekdays")):
            value = _from(day, sign, head, setting)
            yield Mention(
                value if value and value.last and value.last >= setting.today else Other.PUZZLE, start, anchor.end
            )
    elif end := _unknown_until(index, terms, places):
        # "Two weeks after my operation it still hurts" is a story.
        if setting.expected or setting.asks or not head[0].has("count", "article", "few"):
            yield Mention(Other.PUZZLE, start, end)
    elif head[0].has("the") and not leads_on(terms.at(index + 1)):
        for meaning in _from_the_booking(sign, head, setting.today):
            yield Mention(meaning, start, index + 1)


def _anchor(index: int, terms: Terms, places: dict[int, Mention]) -> Mention | None:
    """The day that is counted from. It may follow its name: "after my operation on March 10"."""
    for place in range(index + 1, index + _LONGEST_NAME + 3):
        if mention := places.get(place):
            return mention if isinstance(mention.value, Days) and mention.start > index else None
        term = terms.at(place)
        if term.tags and not term.has("the", "of", "on", "mine", "event", "visit"):
            break
    return None


def _unknown_until(index: int, terms: Terms, places: dict[int, Mention]) -> int | None:
    """The end of the name of something whose day or hour the message does not give."""
    first = terms.at(index + 1)
    is_a_clause = first.has("subject", "person") and terms[index].has("takes_a_clause")
    if not (first.has("the", "mine", "article", "event", "holidays", "of") or is_a_clause or not first.tags):
        return None
    end = index + 1
    while end - index <= _LONGEST_NAME + 1 and not terms.at(end).has("stop", "edge", "but", "or", "and", "so"):
        if end in places:
            return None if end - index <= 2 or isinstance(places[end].value, Clock | Days) else end
        if end > index + 2 and terms[end].has("follower", "suits", "request"):
            break
        end += 1
    name = Terms(terms[index + 1 : end])
    is_named = any(term.text.isalpha() and not term.tags for term in name) or name.has("event", "holidays")
    return end if is_named else None


def _from(day: date, sign: int, head: Terms, setting: Setting) -> Days | None:
    tags = {tag: value for term in head for tag, value in term.tags.items()}
    if "weekday" in tags:
        return on(dates.next_weekday(int(tags["weekday"]), day + DAY if sign > 0 else day - WEEK))
    if tags.get("weekdays") == "56":
        saturday = dates.next_weekday(5, day + DAY if sign > 0 else day - WEEK - DAY)
        return Days(saturday, saturday + DAY)
    if "period" not in tags:
        return on(day + DAY * sign) if "step" in tags else None
    if not head[0].has("the") or tags["period"] == "day":
        count = int(tags.get("count", tags.get("few", 1)))
        return on(day + DAY * sign * days_in(tags["period"], count, french=setting.french))
    if tags["period"] != "week":
        return None
    # The week before a Sunday is the one that leads up to it.
    first, last = dates.week_of(day + WEEK if sign > 0 else day - DAY * 5)
    return Days(max(first, setting.today), last if sign > 0 else min(last, day - DAY))


def _from_the_booking(sign: int, head: Terms, today: date) -> Iterator[Meaning]:
    """With nothing after it, "the Friday after" or "the week before" counts from what is under discussion."""
    if head[1].has("weekday"):
        yield Days(weekdays=frozenset({int(head[1].tags["weekday"])}))
        yield Step(sign * DAY_MINUTES)
    elif head[1].tags.get("period") == "week":
        yield Step(sign * WEEK_MINUTES)
        if sign > 0:
            yield Days(*dates.week_of(today + WEEK))


def without_answered_puzzles(mentions: list[Mention], terms: Terms) -> list[Mention]:
    """In "jeudi après le marché, vers 14h", the hour answers the question that the market would raise."""
    has_an_hour = any(isinstance(mention.value, Clock) and not mention.refused for mention in mentions)
    has_a_date = any(isinstance(each.value, Days) and each.value.date and not each.refused for each in mentions)

    def is_answered(mention: Mention) -> bool:
        if terms[mention.end - 1].has("holidays"):
            return has_a_date
        return has_an_hour and terms[mention.start].has("counts")

    return [each for each in mentions if each.value is not Other.PUZZLE or not (each.refused or is_answered(each))]
