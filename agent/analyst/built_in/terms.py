"""Turns a question into tags, with the word lists and the business's own names."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from agent.language.text import Token, close, tokenize
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.texts import Text

Phrase = tuple[str, ...]

_LONGEST_PHRASE = 8
_SHORTEST_TYPO = 6
_ENDINGS = {"en": ("", "s"), "fr": ("", "s", "x", "e", "es")}
_PUNCTUATION = frozenset('?!.,;:"«»“”()-\n')
_CIRCUMSTANCES = re.compile(r"(?:(?:\w:\S+|by|this|last|next|ago|since|between|so_far|upcoming) )+")
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")


@dataclass(frozen=True)
class Terms:
    """`tags` has a space before and after each tag, for patterns to match.

    `filters` are the words that made one, and `gist` is the text without its filters, dates, groups and numbers.
    """

    tags: str
    unknown: tuple[str, ...]
    filters: tuple[str, ...]
    gist: str


def read_terms(text: str, language: str, catalogue: Catalogue) -> Terms:
    # Without its cedilla, "ça" would be the CA, the turnover.
    text = re.sub(r"(?i)\bça\b", "cela", _ISO_DATE.sub(r"\1/\2/\3", unicodedata.normalize("NFC", text)))
    tokens = _tokens(text)
    known = _with_own_names(_lexicon(language), catalogue)
    words = tuple(token.text for token in tokens)
    tags, unknown, filters, gist, at = [], [], [], list(text), 0
    while at < len(words):
        length, tag = _longest(words[at : at + _LONGEST_PHRASE], known, _ENDINGS[language])
        span = slice(tokens[at].start, tokens[at + length - 1].end)
        if tag is None:
            unknown.append(text[span])
        elif tag:
            tags.append(tag)
            if tag.startswith("f:"):
                filters.append(text[span])
            if _CIRCUMSTANCES.fullmatch(f"{tag} "):
                gist[span] = " " * len(text[span])
        at += length
    return Terms(f" {' '.join(tags)} ", tuple(unknown), tuple(filters), " ".join("".join(gist).split()))


def _longest(words: Phrase, known: Mapping[Phrase, str | None], endings: tuple[str, ...]) -> tuple[int, str | None]:
    for length in range(len(words), 0, -1):
        for ending in endings:
            phrase = (*words[: length - 1], words[length - 1].removesuffix(ending))
            # "mais" is no plural of "mai". Short words have their plurals in the lists.
            if phrase in known and (not ending or len(phrase[-1]) > 3):
                return length, known[phrase]
    word = words[0]
    if re.fullmatch(r"[0-9]{1,4}", word):
        return 1, f"n:{int(word)}"
    if re.fullmatch(r"[0-9]{1,4}/[0-9]{1,2}/[0-9]{1,4}", word):
        return 1, f"d:{word}"
    # Only the words for things, since a near miss of a name may be somebody else's.
    plain = ((phrase[0], tag) for phrase, tag in known.items() if len(phrase) == 1 and tag and "f:" not in tag)
    meant = {tag for spelling, tag in plain if len(spelling) > _SHORTEST_TYPO and close(word, spelling)}
    return 1, meant.pop() if len(meant) == 1 else None


def _tokens(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.text not in _PUNCTUATION]


def _phrase(text: str) -> Phrase:
    return tuple(token.text for token in _tokens(text))


@cache
def _lexicon(language: str) -> Mapping[Phrase, str]:
    written = tomllib.loads((Path(__file__).with_name("words") / f"{language}.toml").read_text("utf-8"))
    return {_phrase(phrase): tag for tag, phrases in written.items() for phrase in phrases.split(",")}


def _with_own_names(lexicon: Mapping[Phrase, str], catalogue: Catalogue) -> dict[Phrase, str | None]:
    """None marks a phrase with two meanings, such as May when somebody has that name."""
    services, people = defaultdict(list), defaultdict(list)
    for service in catalogue.all_services:
        for name in {_phrase(name) for name in (*_wordings(service.name), *service.synonyms, service.key)}:
            services[name].append(f"f:service_key:{service.key}")
    for person in catalogue.all_technicians:
        whole = _phrase(person.name)
        for name in {whole, whole[:1], whole[-1:]}:
            people[name].append(f"f:technician_key:{person.key}")
    known: dict[Phrase, str | None] = {name: " ".join(tags) for name, tags in services.items()}
    known |= {_phrase(label): "g:technician" for label in _wordings(catalogue.technician_label)}
    known |= lexicon
    for name, tags in people.items():
        if lexicon.get(name) != "":
            known[name] = tags[0] if len(tags) == 1 and name not in known else None
    return known


def _wordings(text: Text) -> Iterator[str]:
    yield from [text] if isinstance(text, str) else text.values()
