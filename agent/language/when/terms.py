"""Tags each number with the parts that it could play in a date or a time, and hides contact details."""

import re
from dataclasses import replace

from agent.language.addresses import street_spans
from agent.language.grammar import Term, Terms, read_terms
from agent.language.text import blank

_CONTACT = re.compile(
    r"""(?<![\w.+-])(?:
        [\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{2,80}
        | \+[0-9](?:[ .()-]{0,2}[0-9]){7,11}(?![0-9h:])
        | 0[0-9]([ .-])[0-9]{2}(?:\1[0-9]{2}){2,3}(?![0-9h:])
        | \(?[0-9]{3}\)?[ .-]?[0-9]{3}[ .-][0-9]{2,4}
    )""",
    re.VERBOSE,
)
_CLOCK = re.compile(r"([01]?[0-9]|2[0-4])([:.])([0-5][0-9])(?::00)?")
_FIGURES = re.compile(r"[0-9]{1,2}([/.])[0-9]{1,2}(?:\1(?:[0-9]{2}){1,2})?|[0-9]{4}/[0-9]{1,2}/[0-9]{1,2}")
_ROLES = {"day": range(1, 32), "hour": range(25), "count": range(1, 400), "year": range(1900, 2200)}


def read_when_terms(text: str, language: str) -> Terms:
    hidden = [found.span() for found in _CONTACT.finditer(text)] + street_spans(text, language)
    return Terms(_with_roles(term) for term in read_terms(blank(text, hidden, ";"), "when", language))


def _with_roles(term: Term) -> Term:
    roles = {}
    if clock := _CLOCK.fullmatch(term.text):
        roles["clock" if clock[2] == ":" else "dotted"] = str(int(clock[1]) * 60 + int(clock[3]))
    if _FIGURES.fullmatch(term.text):
        roles["figures"] = term.text
    if term.has("ordinal") and int(term.tags["ordinal"]) in _ROLES["day"]:
        roles["day"] = term.tags["ordinal"]
    if term.has("number"):
        value = int(term.tags["number"])
        roles |= {role: str(value) for role, allowed in _ROLES.items() if value in allowed}
        if value < 60:
            roles["offset"] = str(value)
            if len(term.text) > 1:
                roles["minute"] = str(value)
        if term.text.isdigit() and len(term.text) in (3, 4) and value // 100 < 24 and value % 100 < 60:
            roles["packed"] = str(value // 100 * 60 + value % 100)
    return replace(term, tags={**term.tags, **roles}) if roles else term
