"""Reduces a text to the ideas in it: its stems, and the bilingual concepts of vocabulary.toml."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import snowballstemmer

from agent.language.text import tokenize

CONFIGURATIONS = {"en": "english", "fr": "french"}

CONCEPT, WORD, COMMON = 1.0, 0.6, 0.1
"""How much an idea tells about the subject."""

_VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_EMPTY = {language: frozenset(words.split()) for language, words in _VOCABULARY["empty"].items()}
_CONCEPTS = _VOCABULARY["concepts"]
_LONGEST_PHRASE = 4

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Idea:
    """A word or a set phrase. `words` are folded, and `stems` are theirs."""

    words: Phrase
    stems: Phrase
    concepts: frozenset[str]
    weight: float


def words_of(text: str) -> list[str]:
    return [token.text for token in tokenize(text) if token.text[0].isalnum()]


def language_of(words: Sequence[str], usual: str) -> str:
    """`usual`, unless the small words clearly say otherwise."""

    def evidence(language: str) -> float:
        return sum(word in _EMPTY[language] for word in words) + (0.5 if language == usual else 0)

    return max(CONFIGURATIONS, key=evidence)


def ideas_of(text: str, language: str) -> list[Idea]:
    return list(dict.fromkeys(_read(words_of(text), language)))


def spellings(idea: Idea) -> Iterator[tuple[str, str]]:
    """Each (phrase, language) in which a passage could hold this idea."""
    related = {*idea.concepts, *broader(idea)}
    for language in CONFIGURATIONS:
        yield " ".join(idea.words), language
        for concept in sorted(related):
            yield from ((" ".join(phrase), language) for phrase in _phrases(_CONCEPTS[concept][language]))


def broader(idea: Idea) -> set[str]:
    return {_CONCEPTS[concept]["kind_of"] for concept in idea.concepts if "kind_of" in _CONCEPTS[concept]}


def is_essential(idea: Idea) -> bool:
    """Whether a passage that leaves this idea out is about something else."""
    return idea.weight == CONCEPT and not all(_CONCEPTS[concept].get("incidental") for concept in idea.concepts)


def _read(words: list[str], language: str) -> Iterator[Idea]:
    known, stems, at = _known(language), [_stem(word, language) for word in words], 0
    while at < len(words):
        ends = range(min(at + _LONGEST_PHRASE, len(words)), at + 1, -1)
        end = next((end for end in ends if tuple(stems[at:end]) in known), at + 1)
        phrase, key = tuple(words[at:end]), tuple(stems[at:end])
        at = end
        if len(phrase) == 1 and phrase[0] in _EMPTY[language]:
            continue
        if key not in known:
            yield Idea(phrase, key, frozenset(), WORD if phrase[0].isalpha() else COMMON)
        else:
            weights = (WORD if _CONCEPTS[concept].get("broad") else CONCEPT for concept in known[key])
            yield Idea(phrase, key, known[key], max(weights, default=COMMON))


@cache
def _known(language: str) -> dict[Phrase, frozenset[str]]:
    """The concepts of each listed phrase, by its stems. A common word has none."""
    common = _phrases(_VOCABULARY["common"][language])
    listed = [(name, phrase) for name, concept in _CONCEPTS.items() for phrase in _phrases(concept[language])]
    known: dict[Phrase, frozenset[str]] = defaultdict(frozenset)
    for name, phrase in listed:
        known[tuple(_stem(word, language) for word in phrase)] |= {name}
    return {tuple(_stem(word, language) for word in phrase): frozenset() for phrase in common} | known


@cache
def _phrases(listed: str) -> list[Phrase]:
    return [tuple(words_of(phrase)) for phrase in listed.split(",")]


@lru_cache(maxsize=50_000)
def _stem(word: str, language: str) -> str:
    # A stemmer keeps its word as it works, so threads cannot share one.
    stem: str = snowballstemmer.stemmer(CONFIGURATIONS[language]).stemWord(word[:40])
    # The French one leaves the plural on "radios" and "tissus".
    return stem.removesuffix("s") if len(stem) > 4 else stem
