"""Days and times: terms are tagged, rules find mentions, and the mentions are weighed into one wish."""

from datetime import date, datetime

from agent.language.grammar import Terms
from agent.language.lexicon import base_language
from agent.language.when.anchoring import anchored
from agent.language.when.bounds import apply_bounds
from agent.language.when.days import DAYS_AND_TIMES
from agent.language.when.merge import merge
from agent.language.when.stance import weigh
from agent.language.when.terms import read_when_terms
from agent.language.when.values import Mention, Other, Setting, Shift, When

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
    has just asked for a day or a time, so that a bare "3" is an hour. The result is falsy when nothing was read.
    """
    mentions, terms = find_mentions(
        text, language=language, today=today, now=now, day_first=day_first, expected=expected
    )
    return merge(weigh(apply_bounds(mentions, terms, today), terms), terms, today)


def find_mentions(
    text: str,
    *,
    language: str,
    today: date,
    now: datetime | None = None,
    day_first: bool | None = None,
    expected: bool = False,
) -> tuple[list[Mention], Terms]:
    """Each day and time that the text names, wanted or not, and the terms that their places refer to."""
    french = base_language(language) == "fr"
    terms = read_when_terms(text, language)
    setting = Setting(today, french, french if day_first is None else day_first, expected, terms.has("scale"), now)
    mentions = [
        Mention(value, match.start, match.end)
        for match, value in DAYS_AND_TIMES.find(terms, setting)
        if value is not Other.NOTHING
    ]
    return mentions, terms
