"""From tags to a plan. Groups, a period and filters are taken out, and what is left must be exactly one question."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.utils.translation import gettext as _

from agent.analyst.errors import NotUnderstood
from bookings import wording
from bookings.scheduling.catalogue import Catalogue

from .periods import Calendar, Period
from .plans import BuiltIn, Plan, built_ins
from .terms import Terms, read_terms

_MOST_GROUPS = 2
_EXAMPLES = 4
_GROUP = r"[gu]:\w+ "
_RANK = "(?:most|least) "
# Each keeps its first group. Unlike "technician", a bare "month" is more often part of a period.
_GROUPINGS = [
    re.compile(
        rf"(?<= )()(?:by |which (?:n:\d+ )?){_GROUP}(?:(?:and )?(?:by )?g:\w+ |and (?:by )?u:\w+ (?!last |next ))*"
    ),
    re.compile(rf"(?<= )({_RANK}bookings (?:n:\d+ )?){_GROUP}"),
    re.compile(rf"(?<= )({_RANK}(?:n:\d+ )?)(?:g:\w+ |u:\w+ (?!last (?!u:|n:)|next (?!u:|n:)))"),
    re.compile(rf"(?<= )(?<!this )(?<!last )(?<!next )()u:\w+ (?=(?:at )?{_RANK})"),
    re.compile(rf"(?<= )()g:\w+ (?=.*{_RANK})"),
]


@dataclass(frozen=True)
class Parts:
    """`ideas` are the tags that are left, which name the question."""

    ideas: set[str]
    period: Period
    groups: tuple[str, ...]
    filters: dict[str, list[str]]
    ranks: set[str]
    tops: set[int]
    looks_ahead: bool


def plan_for(text: str, catalogue: Catalogue, today: date) -> Plan:
    language, terms = terms_of(text, catalogue)
    if terms.unknown:
        words = ", ".join(dict.fromkeys(word[:30] for word in terms.unknown[:6]))
        raise _not_understood(_("These words were not understood: %(words)s.") % {"words": words})
    return _plan(parts_of(terms, language, catalogue, today))


def terms_of(text: str, catalogue: Catalogue) -> tuple[str, Terms]:
    """With their language. Staff may ask in either, whichever they read the office in."""
    languages = sorted((code for code, _name in settings.LANGUAGES), key=lambda code: code != wording.language())
    readings = {language: read_terms(text, language, catalogue) for language in languages}
    return min(readings.items(), key=lambda each: len(each[1].unknown))


def parts_of(terms: Terms, language: str, catalogue: Catalogue, today: date) -> Parts:
    calendar, tags = Calendar(today, day_first=language == "fr" or catalogue.country != "US"), terms.tags
    wants_rows = " show " in tags and " count " not in tags
    looks_ahead = bool({"expected", "next", "upcoming"} & set(tags.split()))
    groups, tags = _take_groups(re.sub(r"(?<= )(?:show|count|expected) ", "", tags))
    # "Au 15 mars" means up to that day, unless it ends a range.
    tags = re.sub(r"(?<=[a-z] )at (?=[nd]:)", "until ", tags)
    try:
        period, tags = calendar.take_period(tags)
    except (ValueError, OverflowError):
        raise _not_understood(_("This period does not exist.")) from None
    filters, tags = _take_filters(tags)
    ideas = set(tags.split()) - {"and", "at", "which"}
    ranks = ideas & {"most", "least"}
    numbers = {idea for idea in ideas if re.fullmatch(r"n:[1-9]\d?", idea)} if ranks else set()
    # As in "top 3 services by revenue".
    ideas -= ranks | numbers | ({"by"} if ranks else set())
    if wants_rows and not groups and ideas - {"cancelled", "no_show", "unpaid"} == {"bookings"}:
        ideas.add("list")  # "Show me today's appointments."
    if "who" in ideas and "technician" not in groups:
        groups = ("technician", *groups)
    looks_ahead = looks_ahead or bool(period.first and period.first > today)
    return Parts(ideas, period, groups, filters, ranks, {int(number[2:]) for number in numbers}, looks_ahead)


def question_meant_by(parts: Parts) -> BuiltIn | None:
    meant = (each for each in built_ins() if each.is_meant_by(parts.ideas, parts.groups, ranked=bool(parts.ranks)))
    return next(meant, None)


def _plan(parts: Parts) -> Plan:
    question = question_meant_by(parts)
    groups = tuple(group for group in parts.groups if question and group != question.per)
    if (
        question is None
        or max(len(parts.ranks), len(parts.tops)) > 1
        or len(groups) > (0 if question.lists else _MOST_GROUPS)
        or (parts.ranks and len(groups) != 1)
        or ("who" in parts.ideas and not parts.ranks)
        or not all(map(question.can_use, [*groups, *parts.filters]))
        or (not question.dated and parts.period != Period())
    ):
        raise _not_understood(_("This is not one of the questions that the analyst knows."))
    if parts.looks_ahead:
        question = question.looking_ahead()
    return Plan(question, parts.period, groups, parts.filters, "".join(parts.ranks), min(parts.tops, default=None))


def _take_groups(tags: str) -> tuple[tuple[str, ...], str]:
    groups: list[str] = []

    def take(found: re.Match[str]) -> str:
        groups.extend(re.findall(r"[gu]:(\w+)", found[0]))
        count = re.search(r"^which (n:\d+ )", found[0])
        return found[1] + (count[1] if count else "")

    for grouping in _GROUPINGS:
        tags = grouping.sub(take, tags)
    return tuple(dict.fromkeys(groups)), tags


def _take_filters(tags: str) -> tuple[dict[str, list[str]], str]:
    pattern = re.compile(r"(?<= )(?:by )?f:(\w+):(\S+) ")
    filters = defaultdict(list)
    for column, value in dict.fromkeys(pattern.findall(tags)):
        filters[column].append(value)
    return dict(filters), pattern.sub("", tags)


def _not_understood(cause: str) -> NotUnderstood:
    examples = " · ".join(wording.text(each.example) for each in built_ins()[1 : 1 + _EXAMPLES])
    return NotUnderstood(cause, advice=_("Try for example: %(examples)s") % {"examples": examples})
