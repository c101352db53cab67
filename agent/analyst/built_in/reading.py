"""From tags to a plan. Groups, a period and filters are taken out, and what is left must be exactly one question."""

import re
from collections import defaultdict
from datetime import date

from django.conf import settings
from django.utils.translation import gettext as _

from agent.analyst.errors import NotUnderstood
from bookings import wording
from bookings.scheduling.catalogue import Catalogue

from .periods import Calendar
from .plans import Plan, built_ins
from .terms import read_terms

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


def plan_for(text: str, catalogue: Catalogue, today: date) -> Plan:
    """Staff may ask in either language, whichever they read the office in."""
    languages = sorted((code for code, _name in settings.LANGUAGES), key=lambda code: code != wording.language())
    readings = {language: read_terms(text, language, catalogue) for language in languages}
    language = min(readings, key=lambda each: len(readings[each].unknown))
    if unknown := readings[language].unknown:
        words = ", ".join(dict.fromkeys(word[:30] for word in unknown[:6]))
        raise _not_understood(_("These words were not understood: %(words)s.") % {"words": words})
    calendar = Calendar(today, day_first=language == "fr" or catalogue.country != "US")
    return _plan(readings[language].tags, calendar)


def _plan(tags: str, calendar: Calendar) -> Plan:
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
    if wants_rows and not groups and ideas - {"cancelled"} == {"bookings"}:
        ideas.add("list")  # "Show me today's appointments."
    if "who" in ideas and "technician" not in groups:
        groups = ("technician", *groups)
    question = next((each for each in built_ins() if each.is_meant_by(ideas, groups)), None)
    if (
        question is None
        or max(len(ranks), len(numbers)) > 1
        or len(groups) > (0 if question.lists else _MOST_GROUPS)
        or (ranks and len(groups) != 1)
        or ("who" in ideas and not ranks)
        or not all(map(question.can_use, [*groups, *filters]))
    ):
        raise _not_understood(_("This is not one of the questions that the analyst knows."))
    if looks_ahead or (period.first and period.first > calendar.today):
        question = question.looking_ahead()
    return Plan(question, period, groups, filters, "".join(ranks), int(numbers.pop()[2:]) if numbers else None)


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
    return NotUnderstood(f"{cause} " + _("Try for example: %(examples)s") % {"examples": examples})
