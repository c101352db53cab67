"""Loads the word lists in words/ and finds their phrases among tokens.

In a list, each key is a tag. It holds phrases, or a table of phrases by value. In a phrase, `a|b` is a choice,
`a?` is optional, and `_` joins words inside a choice. Three keys are not tags:

- `own`: phrases that mean something else in the other language, and so are not lent to it;
- `typos`: the words whose misspellings are corrected;
- `lookalikes`: real words and names that must not be taken for such a misspelling.
"""

import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from rapidfuzz.distance import OSA

from agent.language.text import close, tokenize

LANGUAGES = ("en", "fr")

Phrase = tuple[str, ...]
Tags = Mapping[str, str]


def expand(pattern: str) -> Iterator[str]:
    """Every wording that a pattern allows: "a|b c?" gives "a c", "a", "b c" and "b"."""
    choices = [
        [*part[:-1].split("|"), ""] if part.endswith("?") and len(part) > 1 else part.split("|")
        for part in pattern.split(" ")
    ]
    for chosen in product(*choices):
        if any(chosen):
            yield " ".join(filter(None, chosen))


@dataclass
class Lexicon:
    """The phrases of one word list, in both languages, as a speaker of one of them means them."""

    phrases: dict[Phrase, Tags] = field(default_factory=dict)
    beginnings: set[Phrase] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    typos: dict[str, list[str]] = field(default_factory=dict)

    def correct(self, word: str) -> str:
        """The listed word that this one misspells, or else the word itself."""
        if word in self.words:
            return word
        candidates = [known for known in self.typos.get(word[0], ()) if close(word, known)]
        return min(candidates, key=lambda known: OSA.distance(word, known), default=word)

    def starting_at(self, words: Sequence[str], start: int) -> Iterator[tuple[int, Tags]]:
        """The length and tags of each phrase at `start`, shortest first."""
        phrase: Phrase = ()
        for index in range(start, len(words)):
            phrase += (words[index],)
            if phrase not in self.beginnings:
                return
            if phrase in self.phrases:
                yield len(phrase), self.phrases[phrase]

    def longest(self, words: Sequence[str], start: int) -> tuple[int, Tags]:
        """The length and tags of the longest phrase at `start`, or 0 and no tags."""
        found = list(self.starting_at(words, start))
        return found[-1] if found else (0, {})


def load_lexicon(name: str, language: str) -> Lexicon:
    """The list words/*/NAME.toml for a conversation in `language`. All but French read as English."""
    return _load(name, base_language(language))


def is_a_given_name(word: str) -> bool:
    """For a folded word, in either language."""
    return (word,) in _load("given_names", "en").phrases


def base_language(language: str) -> str:
    return "fr" if language[:2].lower() == "fr" else "en"


@cache
def _load(name: str, language: str) -> Lexicon:
    lexicon = Lexicon()
    for source in sorted(LANGUAGES, key=lambda other: other != language):
        data = tomllib.loads((files(__package__) / "words" / source / f"{name}.toml").read_text(encoding="utf-8"))
        own = set(_phrases(data.pop("own", [])))
        lexicon.words.update(word for phrase in _phrases(data.pop("lookalikes", [])) for word in phrase)
        for (word,) in _phrases(data.pop("typos", [])):
            lexicon.typos.setdefault(word[0], []).append(word)
        for phrase, tags in _tagged(data).items():
            lexicon.words.update(phrase)
            if source == language or phrase not in own:
                lexicon.phrases.setdefault(phrase, _shared(*tags.items()))
                lexicon.beginnings.update(phrase[:length] for length in range(1, len(phrase) + 1))
    return lexicon


@cache
def _shared(*tags: tuple[str, str]) -> Tags:
    """Tens of thousands of phrases carry a few hundred sets of tags."""
    return dict(tags)


def _tagged(data: dict[str, Any]) -> dict[Phrase, dict[str, str]]:
    tagged: dict[Phrase, dict[str, str]] = {}
    for tag, entry in data.items():
        for value, patterns in entry.items() if isinstance(entry, dict) else [("", entry)]:
            for phrase in _phrases(patterns):
                tagged.setdefault(phrase, {})[tag] = value
    return tagged


def _phrases(patterns: list[str]) -> Iterator[Phrase]:
    for pattern in patterns:
        for wording in expand(pattern):
            # People leave apostrophes out: "cant", "daccord".
            for spelling in {wording, wording.replace("' ", "").replace("'", "")}:
                yield tuple(sys.intern(token.text) for token in tokenize(spelling.replace("_", " ")))
