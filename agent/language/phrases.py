"""Finds a business's own phrases in a message, through plurals, small words, abbreviations and typos."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from agent.language.grammar import Term, read_terms
from agent.language.text import Span, close

_ENDINGS = ("ation", "ing", "age", "ere", "ed", "er", "ez", "ie", "ee", "e", "y")
_SHORTEST_STEM = 4
_SAME_ROOT = 8
_NEGATION_REACH = 4


@dataclass(frozen=True, slots=True)
class Word:
    """`key` is the same for every way to write one thing: "sq ft" and "square feet", "1er" and "premier"."""

    key: str
    term: Term

    @property
    def is_common(self) -> bool:
        return self.term.has("common", "not", "no", "stop", "only", "inside", "generic", "with")


Words = Sequence[Word]


@lru_cache(maxsize=4096)
def phrase_words(phrase: str, language: str) -> tuple[Word, ...]:
    """A name or a synonym from a catalogue. Customers' messages go through `content_words`, which keeps nothing."""
    words = content_words(phrase, language)
    return tuple(word for word in words if word.key[0].isalnum() and not word.term.has("inside", "with"))


def content_words(text: str, language: str) -> list[Word]:
    """The words of a text but articles and the like. Punctuation stays, since it ends a clause."""
    terms = read_terms(text, "offerings", language)
    return [Word(_key(term), term) for term in terms if not term.has("small")]


def _key(term: Term) -> str:
    return term.tags.get("same") or (f"{term.tags['ordinal']}th" if term.has("ordinal") else term.text)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    singular = word[:-1] if len(word) > 3 and word[-1] in "sx" else word
    endings = (ending for ending in _ENDINGS if singular.endswith(ending))
    return next((singular.removesuffix(end) for end in endings if len(singular) - len(end) >= _SHORTEST_STEM), singular)


def alike(word: str, known: str) -> bool:
    if word[0] != known[0] or not word.isalpha():
        return word == known
    return stem(word) == stem(known) or close(word, known) or word[:_SAME_ROOT] == known[:_SAME_ROOT]


def stands_for(word: Word, known: Word) -> bool:
    """An everyday word is never a typo or an abbreviation of a business's."""
    if word.is_common or word.term.number:
        return word.key == known.key
    abbreviates = len(word.key) >= 4 and len(known.key) >= len(word.key) + 5 and known.key.startswith(word.key)
    has_a_stray_letter = len(known.key) >= 5 and len(word.key) == len(known.key) + 1 and _is_within(known.key, word.key)
    return abbreviates or has_a_stray_letter or alike(word.key, known.key)


def _is_within(known: str, word: str) -> bool:
    """True of "ostheo" for "osteo". A letter added at either end more often makes another word."""
    return any(word[:at] + word[at + 1 :] == known for at in range(1, len(word) - 1))


def find_phrase(words: Words, phrase: Words) -> Iterator[range]:
    for start in range(len(words) - len(phrase) + 1 if phrase else 0):
        if all(stands_for(words[start + offset], known) for offset, known in enumerate(phrase)):
            yield range(start, start + len(phrase))


def find_kinds(words: Words, known: Words) -> Iterator[range]:
    """Where the message has another word for one of these, or a narrower one: a bungalow is a house."""
    keys = {word.key for word in known}
    return (range(at, at + 1) for at, word in enumerate(words) if word.term.tags.get("kind_of") in keys)


def span_of(words: Words, found: range) -> Span:
    return words[found.start].term.start, words[found.stop - 1].term.end


def is_negated(words: Words, found: range, *, by_no: bool = False) -> bool:
    """With `by_no`, "no oven" counts too. Elsewhere a bare "no" answers the agent: "no standard is fine"."""
    before = words[max(found.start - _NEGATION_REACH, 0) : found.start]
    for word in reversed(before):
        if word.term.has("not") or (by_no and word.term.has("no")):
            return True
        if word.term.has("stop", "only"):
            break
    return False
