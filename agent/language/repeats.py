"""Reads whether a visit should repeat, and how."""

from dataclasses import dataclass, replace
from typing import Literal

from agent.language.grammar import Grammar, Match, Terms, read_terms
from agent.language.text import Span

_WEEKS = {"week": 1, "fortnight": 2}
_WEEKS_IN_A_YEAR = 52


@dataclass(frozen=True, slots=True)
class Repeat:
    """Every `interval` weeks or months, on `weekdays` (Monday is 0) if any were named.

    `count` is the number of visits in all, or None if it was not said: "lundi et jeudi pendant 5 semaines" is 10.
    `times` is the number of visits in one period, as in "twice a week". "Just once" is a count of 1: see `once`.
    """

    unit: Literal["week", "month"] = "week"
    interval: int = 1
    weekdays: frozenset[int] = frozenset()
    count: int | None = None
    spans: tuple[Span, ...] = ()
    times: int = 1

    @property
    def once(self) -> bool:
        return self.count == 1


@dataclass(frozen=True, slots=True)
class _Visits:
    count: int


@dataclass(frozen=True, slots=True)
class _Length:
    weeks: int
    months: int


_PARTS: Grammar[None, Repeat | _Visits | _Length] = Grammar()


def read_repeat(text: str, *, language: str) -> Repeat | None:
    """Read a rhythm such as "every other tuesday" or "10 séances, toutes les semaines", or a wish for a single visit.

    A number of visits with no rhythm is not a repeat. The spans leave weekdays out, so that `read_when` can still
    find the first day in what remains.
    """
    terms = read_terms(text, "repeats", language)
    found = [(match, part) for match, part in _PARTS.find(terms, None) if not match.before().has("not", "busy")]
    rhythm = next((part for _, part in reversed(found) if isinstance(part, Repeat)), None)
    length = next((part for _, part in found if isinstance(part, _Length)), None)
    visits = next((part.count for _, part in found if isinstance(part, _Visits)), rhythm.count if rhythm else None)
    spans = tuple(_span(match) for match, _ in found)
    weekdays = _weekdays(terms)
    if rhythm is None and weekdays and any(_counts_weekdays(match) for match, _ in found):
        rhythm = Repeat()
    if rhythm is None:
        return None
    if rhythm.once:
        return replace(rhythm, spans=spans)
    times = max(rhythm.times, len(weekdays)) if rhythm.unit == "week" else rhythm.times
    if visits is None and length:
        periods = length.weeks if rhythm.unit == "week" else length.months
        visits = max(-(-periods // rhythm.interval), 1) * times
    return replace(rhythm, weekdays=weekdays, count=visits, spans=spans, times=times)


def read_visits(text: str, *, language: str) -> int | None:
    """A number of visits with no rhythm, such as "just 6 visits", for a series already asked for."""
    found = _PARTS.find(read_terms(text, "repeats", language), None)
    return next((part.count for _, part in found if isinstance(part, _Visits)), None)


def _counts_weekdays(match: Match) -> bool:
    """True of "4 mondays" and of "lundi et jeudi pendant 5 semaines"."""
    return "weekdays" in match or ("period" in match and any(match.before(back).has("weekday") for back in range(1, 7)))


def _span(match: Match) -> Span:
    start, end = match.span
    return (start, match.terms[match.end - 2].end) if match.taken[-1] in ("weekday", "weekdays") else (start, end)


def _weekdays(terms: Terms) -> frozenset[int]:
    """The weekdays named, less those refused and the one that only says when to start."""
    named: set[int] = set()
    starts: set[int] = set()
    for index, term in enumerate(terms):
        lead = Terms([terms.at(index - 1), terms.at(index - 2)])
        if term.has("weekday") and not lead.has("not", "busy"):
            (starts if lead.has("starting") else named).add(int(term.tags["weekday"]))
    return frozenset(named or starts)


@_PARTS.rule("once")
def _just_once(match: Match, _: None) -> Repeat | None:
    return None if match.after().has("per", "every", "rhythm") else Repeat(count=1)


@_PARTS.rule("times", "number visits")
def _only_the_word_once(match: Match, _: None) -> Repeat | None:
    alone = match.before().has("edge") and match.after().has("edge")
    return Repeat(count=1) if alone and match.number("times", match.number("number")) == 1 else None


@_PARTS.rule("rhythm", "number rhythm visits")
def _named_rhythm(match: Match, _: None) -> Repeat | None:
    rhythm = _every(1, match["rhythm"])
    return replace(rhythm, count=match.number("number")) if rhythm and match.number("number") > 1 else rhythm


@_PARTS.rule("every other|number|ordinal? period", "number? period|weekday one_in number")
def _every_period(match: Match, _: None) -> Repeat | None:
    if "one_in" in match:
        return _every(int(match.terms[match.end - 1].tags["number"]), match.get("period", "week"))
    return _every(2 if "other" in match else match.number("number", match.number("ordinal", 1)), match["period"])


@_PARTS.rule("every other|ordinal? weekday", "other weekdays")
def _every_weekday(match: Match, _: None) -> Repeat | None:
    if "ordinal" in match and (match.after().has("of_the_month") or match.number("ordinal") == 1):
        return Repeat("month")
    return _every(2 if "other" in match else match.number("ordinal", 1), "week")


@_PARTS.rule("number visits per|every period", "times per|every period")
def _times_a_period(match: Match, _: None) -> Repeat | None:
    times = match.number("number", match.number("times"))
    if (times, match["period"]) == (2, "month"):
        return Repeat("week", 2)
    rhythm = _every(1, match["period"])
    return replace(rhythm, times=times) if rhythm and 1 <= times <= 7 else None


def _every(count: int, period: str) -> Repeat | None:
    if not 1 <= count <= 365:
        return None
    if period == "day":
        weeks = {8: 1, 15: 2}.get(count, 0 if count % 7 else count // 7)  # "Quinze jours" is a fortnight.
        return Repeat("week", weeks) if weeks else None
    return (
        Repeat("week", count * _WEEKS[period])
        if period in _WEEKS
        else Repeat("month", count * (12 if period == "year" else 1))
    )


@_PARTS.rule("number visits", "number weekdays")
def _number_of_visits(match: Match, _: None) -> _Visits | None:
    return _Visits(match.number("number")) if match.number("number") > 1 else None


@_PARTS.rule("during number|per period", "number period in_a_row")
def _length(match: Match, _: None) -> _Length | None:
    count = match.number("number", 1)
    if match["period"] in _WEEKS:
        weeks = count * _WEEKS[match["period"]]
        return _Length(weeks, weeks * 12 // _WEEKS_IN_A_YEAR)
    months = {"month": count, "year": count * 12}.get(match["period"])
    return _Length(months * _WEEKS_IN_A_YEAR // 12, months) if months else None
