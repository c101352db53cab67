"""Words the built-in question nearest to one that was not understood, with the same period, filters and groups."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from agent.language.text import tokenize
from bookings.scheduling.catalogue import Catalogue

from .built_in.likeness import nearest_question, phrasings
from .built_in.periods import Period
from .built_in.plans import BuiltIn
from .built_in.reading import Parts, parts_of, plan_for, terms_of
from .built_in.terms import Terms
from .errors import NotUnderstood, Proposal
from .explanation import explain_plan


def propose(text: str, catalogue: Catalogue, today: date) -> Proposal | None:
    language, terms = terms_of(text, catalogue)
    try:
        parts = parts_of(terms, language, catalogue, today)
    except NotUnderstood:
        return None
    if _would_mislead(terms, parts, language) or not (question := nearest_question(terms, parts)):
        return None
    # A grouping that this question cannot take may go, since the proposal shows that. A period or a filter may not.
    for kept in (parts, replace(parts, ranks=set()), replace(parts, ranks=set(), groups=())):
        worded = ", ".join(_clauses(question, kept, terms, language))
        try:
            plan = plan_for(worded, catalogue, today)
        except NotUnderstood:
            continue
        return Proposal(worded, tuple(explain_plan(plan, catalogue)))
    return None


def _would_mislead(terms: Terms, parts: Parts, language: str) -> bool:
    """With "except Karim" or "before March", keeping Karim or March would propose the opposite.

    A date among the ideas is a second period, or one that was not read.
    """
    unknown = {token.text for word in terms.unknown for token in tokenize(word)} | parts.ideas
    words = phrasings()["words"][language]
    return bool(
        any(idea.startswith(("m:", "q:", "d:")) for idea in parts.ideas)
        or (parts.filters and unknown.intersection(words["against_filters"]))
        or (parts.period != Period() and unknown.intersection(words["against_periods"]))
    )


def _clauses(question: BuiltIn, parts: Parts, terms: Terms, language: str) -> Iterator[str]:
    words = phrasings()["words"][language]
    groups = [group for group in parts.groups if group not in (question.per, question.only_by)]
    yield " ".join([phrasings()[question.key][language][0], *(words["by"][group] for group in groups)])
    if groups and len(parts.ranks) == 1:
        yield " ".join([words[min(parts.ranks)], *map(str, parts.tops)])
    yield from dict.fromkeys(re.sub(r"\s+", " ", each) for each in terms.filters)
    if question.expected and parts.looks_ahead:
        yield words["expected"]
    first, last = parts.period.first, parts.period.last
    if first and last:
        yield words["on" if first == last else "between"].format(first=first, last=last)
    elif first or last:
        yield words["upcoming" if first else "so_far"]
