"""Whether a rewording keeps to its passage's numbers, links, addresses and names."""

import re
from collections.abc import Iterator
from functools import cache

from babel.dates import get_day_names, get_month_names
from text_to_num import alpha2digit  # type: ignore[import-untyped]

from agent.language.text import fold

from .ideas import CONFIGURATIONS, words_of

_LINK = re.compile(r"\S*(?:://|@|\w\.[^\W\d_]{2,})\S*")
_NUMBER = re.compile(r"\d{1,3}(?:[ ,]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*")
_STREET = re.compile(
    r"\b(?:rue|avenue|boulevard|allee|impasse|chemin|quai) (?:(?:de|du|des|la|le) |[dl]')*\w+"
    r"|\b(?!the |our |on )\w+ (?:street|avenue|road|boulevard|lane)\b"
)
_UNITS = {"€": r"€|\beuros?\b", "$": r"\$|\bdollars?\b", "£": "£", "%": r"%|\bper ?cent\b|\bpour ?cent\b"}
# "One" and "un" are mostly not numbers, but they are before a measure.
_ONE = re.compile(r"\b(?:one|une?)(?= (?:hour|heure|minute|day|jour|week|semaine|month|mois|year|an|euro|dollar)\b)")
_NAME = re.compile(r"(?<=[\w,;] )[A-ZÀ-Ý][^\W\d_]+")


def is_faithful(rewording: str, passage: str) -> bool:
    known = {*words_of(passage), *_dates(), "ok"}
    names = {word for name in _NAME.findall(rewording) for word in words_of(name)}
    return names <= known and set(_facts(rewording)) <= set(_facts(passage))


def _facts(text: str) -> Iterator[str]:
    yield from (link.strip("()<>[].,;:!?«»\"'") for link in _LINK.findall(text))
    spelled = _ONE.sub("1", text.lower())
    for language in CONFIGURATIONS:
        spelled = alpha2digit(spelled, language, threshold=1.5)
    for number in _NUMBER.findall(fold(spelled)):
        yield re.sub(r"[ ,](?=\d{3}\b)", "", number).replace(",", ".").removesuffix(".00").lstrip("0")
    folded = fold(text)
    yield from _STREET.findall(folded)
    yield from (unit for unit, pattern in _UNITS.items() if re.search(pattern, folded))
    yield from (_dates()[word] for word in words_of(text) if word in _dates() and word != "may")


@cache
def _dates() -> dict[str, str]:
    """Days and months under one name in both languages, so that translating one is allowed and adding one is not."""
    return {
        fold(name) + plural: f"{names.__name__} {number}"
        for names in (get_day_names, get_month_names)
        for language in CONFIGURATIONS
        for number, name in names("wide", locale=language).items()
        for plural in ("", "s")
    }
