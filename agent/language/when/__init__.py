"""Days and times: terms are tagged, rules find mentions, and the mentions are weighed into one wish."""

from dataclasses import replace
from datetime import date, datetime

from agent.language.grammar import Terms
from agent.language.lexicon import base_language
from agent.language.when.anchoring import anchored
from agent.language.when.bounds import apply_bounds
from agent.language.when.counting import apply_counting, without_answered_puzzles
from agent.language.when.days import DAYS_AND_TIMES
from agent.language.when.merge import merge
from agent.language.when.roles import split_leaving, without_stories
from agent.language.when.stance import weigh
from agent.language.when.terms import read_when_terms
from agent.language.when.values import Mention, Other, Setting, Shift, When
from agent.language.when.windows import merge_windows
from agent.language.when.zones import in_local_time

__all__ = ["Shift", "When", "anchored", "find_mentions", "read_when"]


def read_when(
    text: str,
    *,
    language: str,
    today: date,
    now: datetime | None = None,
    day_first: bool | None = None,
    expected: bool = False,
) -> When:
    """Read which days and times a message asks for and rules out, with its own corrections resolved.

    `day_first` says whether 05/10 is in October; by default it is in French only. `expected` means that the agent
    has just asked for a day or a time, so that a bare "3" is an hour. `now` is the business's local time, which
    "in two hours" and "3pm EST" need. The result is falsy when nothing was read.
    """
    terms = read_when_terms(text, language)
    french = base_language(language) == "fr"
    day_first = french if day_first is None else day_first
    setting = Setting(today, french, day_first, expected, terms.has("scale"), terms.has("request", "move"), now)
    mentions = in_local_time(apply_bounds(_mentions(terms, setting), terms, today), terms, setting)
    mentions = without_answered_puzzles(without_stories(weigh(mentions, terms), terms, today), terms)
    wish, left = split_leaving(mentions, terms, french=french)
    when = merge_windows(wish, terms, today)
    return replace(
        when,
        leaving=merge(left, terms, today) if left else None,
        puzzling=_puzzling(text, mentions, terms),
        spans=tuple(sorted({*when.spans, *((terms[each.start].start, terms[each.end - 1].end) for each in left)})),
    )


def find_mentions(text: str, *, language: str, today: date) -> tuple[list[Mention], Terms]:
    """Each day and time that the text names, wanted or not, and the terms that their places refer to."""
    terms = read_when_terms(text, language)
    french = base_language(language) == "fr"
    setting = Setting(today, french, french, expected=False, speaks_of_a_score=False, asks=False, now=None)
    return _mentions(terms, setting), terms


def _mentions(terms: Terms, setting: Setting) -> list[Mention]:
    found = DAYS_AND_TIMES.find(terms, setting)
    mentions = [Mention(value, match.start, match.end) for match, value in found if value is not Other.NOTHING]
    return apply_counting(mentions, terms, setting)


def _puzzling(text: str, mentions: list[Mention], terms: Terms) -> str:
    """The first phrase that was not understood, with the day that it qualifies."""
    puzzle = next((mention for mention in mentions if mention.value is Other.PUZZLE), None)
    if puzzle is None:
        return ""
    start = puzzle.start
    if terms[start].has("count", "article", "few", "length"):
        start = next((index for index in range(start, max(start - 8, -1), -1) if terms[index].has("pushes")), start)
    for mention in reversed(mentions):
        if mention.start < start <= mention.end + terms.at(mention.end).has("just"):
            start = mention.start
    return text[terms[start].start : terms[puzzle.end - 1].end]
