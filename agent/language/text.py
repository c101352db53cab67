"""Folding, tokens and typo tolerance: what every reader starts from."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import OSA

Span = tuple[int, int]
"""A range of characters in the original text, end excluded."""

_LETTERS = r"(?:[^\W\d_][\u0300-\u036f]*)+"
_NEGATION = r"(?:(?<=[nN])['’‘ʼ´`][tT]\b)?"  # "Can't" is one word, so that "I can" is never found in it.
_TOKEN = re.compile(rf"[0-9]+(?:[.,:/][0-9]+)*|{_LETTERS}{_NEGATION}|\n|\S")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "’": "'", "‘": "'", "ʼ": "'", "´": "'", "`": "'", "–": "-", "‑": "-"})
_EMOJI_MODIFIERS = frozenset("\ufe0f\u200b\u200d\ufeff🏻🏼🏽🏾🏿")


@dataclass(frozen=True, slots=True)
class Token:
    """A folded word, a group of digits ("14:30", "1,500") or one symbol, with its place in the original text."""

    text: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return self.text.isalpha()


def fold(text: str) -> str:
    """Lower case with no accents: "Après-Midi" gives "apres-midi". The length may change; tokens keep the places."""
    if text.isascii():
        return text.lower().replace("`", "'")
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(_LIGATURES))
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def tokenize(text: str) -> list[Token]:
    """Split a message into tokens. "14h30" is three; an apostrophe or hyphen inside a word only separates two.

    The exception is "n't": "don't" gives "dont".
    """
    tokens = []
    for found in _TOKEN.finditer(text):
        start, end = found.span()
        folded = fold(found[0])
        joins_words = folded in ("'", "-") and text[start - 1 : start].isalpha() and text[end : end + 1].isalpha()
        folded = folded.replace("'", "")
        if folded and not joins_words and folded not in _EMOJI_MODIFIERS:
            tokens.append(Token(folded, start, end))
    return tokens


def close(word: str, known: str) -> bool:
    """Whether a folded word is `known` or a small typo of it.

    The first letter must be right, and a repeated letter always passes ("jeudii"). The longer the word, the more is
    forgiven: two swapped letters from five letters, one edit from six, and wrong doubling as well from eight.
    """
    if word[:1] != known[:1]:
        return False
    if len(word) >= len(known) and squeeze(word) == squeeze(known):
        return True
    if len(known) < 5:
        return False
    if len(known) == 5:
        return sorted(word) == sorted(known) and OSA.distance(word, known) == 1
    slips = OSA.distance(word, known, score_cutoff=1)
    return slips <= 1 or (len(known) >= 8 and OSA.distance(squeeze(word), squeeze(known), score_cutoff=1) <= 1)


def squeeze(word: str) -> str:
    """The word with each run of one letter cut to a single letter."""
    return "".join(letter for letter, _ in groupby(word))


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with those spans overwritten and every other place kept, to hide what one reader took from the next."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)
