"""Finds the built-in question that a text is most like: by the sentence encoder, or else by its known words."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from agent.encoder import encode

from .plans import BuiltIn, built_ins
from .reading import Parts, question_meant_by
from .terms import Terms

_LEAST_LIKENESS = 0.3
# What the word lists add when they alone would have chosen that question.
_KNOWN_WORDS = 0.12


@cache
def phrasings() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("phrasings.toml").read_text("utf-8"))


def nearest_question(terms: Terms, parts: Parts) -> BuiltIn | None:
    by_words = question_meant_by(parts)
    if by_words and by_words.ranks:
        # "Best" with nothing else that is known. It ranks by revenue, which can be proposed in so many words.
        by_words = next(each for each in built_ins() if each.key == "revenue")
    keys, texts = zip(*_examples(), strict=True)
    if (examples := encode(texts, lasting=True, patient=True)) is None or (asked := encode([terms.gist])) is None:
        return by_words
    # All vectors point much the same way, and what tells them apart is the rest.
    rests = np.vstack([examples, asked]) - examples.mean(axis=0)
    rests /= np.linalg.norm(rests, axis=1, keepdims=True)
    cosines, owners = rests[:-1] @ rests[-1], np.array(keys)
    likeness = {key: float(np.sort(cosines[owners == key])[-2:].mean()) for key in dict.fromkeys(keys)}
    if by_words:
        likeness[by_words.key] += _KNOWN_WORDS
    key = max(likeness, key=likeness.__getitem__)
    return next((each for each in built_ins() if each.key == key and likeness[key] >= _LEAST_LIKENESS), None)


def _examples() -> list[tuple[str, str]]:
    entries = {key: entry for key, entry in phrasings().items() if key != "words"}
    return [(key, text) for key, entry in entries.items() for texts in entry.values() for text in texts]
