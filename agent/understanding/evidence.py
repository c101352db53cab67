"""The signs that a text of the business's, a service's description or a passage, is what a message is about."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from agent.knowledge.ideas import COMMON, Idea, ideas_of
from agent.knowledge.ranking import likeness, score

from .ngrams import hashed, letter_runs, words_in
from .weights import Floats

_RUNS = (4, 5)


@dataclass(frozen=True)
class Candidate:
    heading: str
    body: str
    language: str

    @property
    def whole(self) -> str:
        return f"{self.heading}\n{self.body}".strip()


@dataclass(frozen=True)
class _Words:
    runs: frozenset[int]
    ideas: list[Idea]


def _words(text: str, language: str) -> _Words:
    return _Words(frozenset(hashed(letter_runs(words_in(text), _RUNS))), ideas_of(text, language))


# Only the business's texts are remembered, never a customer's.
_own_words = lru_cache(maxsize=8192)(_words)


def by_words(text: str, language: str, candidates: Sequence[Candidate], rarity: Floats) -> Floats:
    """A row for each candidate. What they all share, such as "bike" at a bike shop, tells little."""
    asked = _words(text, language)
    telling = [idea for idea in asked.ideas if idea.weight > COMMON]
    parts = [[_own_words(part, each.language) for part in (each.heading, each.body)] for each in candidates]
    holders = Counter(run for heading, body in parts for run in heading.runs | body.runs)
    found = np.array([[likeness(idea, [*heading.ideas, *body.ideas]) for idea in telling] for heading, body in parts])
    worth = np.array([idea.weight for idea in telling]) / np.maximum(found.sum(axis=0), 1)

    def mass(runs: frozenset[int]) -> float:
        return sum(float(rarity[run]) ** 2 / max(holders[run], 1) for run in runs) + 1e-6

    def cosine(runs: frozenset[int]) -> float:
        return mass(asked.runs & runs) / math.sqrt(own_mass * (mass(runs) + 100))

    own_mass, rows = mass(asked.runs) + 100, []
    for (heading, body), held in zip(parts, found, strict=True):
        subject = [idea for idea in heading.ideas if idea.weight > COMMON]
        rows.append(
            [
                math.sqrt(cosine(heading.runs)),
                math.sqrt(cosine(heading.runs | body.runs)),
                min(float(held @ worth), 2),
                float(held.sum()) / max(len(telling), 1),
                sum(likeness(idea, telling) for idea in subject) / max(len(subject), 1),
                float(score(asked.ideas, heading.ideas, body.ideas) > 0),
            ]
        )
    return np.array(rows, np.float32)


def by_meaning(asked: Floats, headings: Floats, wholes: Floats, bridge: Floats) -> Floats:
    """`bridge` takes a customer's way of putting things to an owner's: from a symptom to the service that treats it."""
    bridged = asked @ bridge
    return np.stack([headings @ asked, wholes @ asked, wholes @ bridged, (wholes - wholes.mean(axis=0)) @ bridged], 1)


def among_rivals(signs: Floats) -> Floats:
    """Each sign as it is, and beside the best and the average of the other candidates'."""
    if len(signs) == 1:
        return np.hstack([signs, signs / 2, signs / 2])
    second, best = np.sort(signs, axis=0)[-2:]
    others = (signs.sum(axis=0) - signs) / (len(signs) - 1)
    return np.hstack([signs, signs - np.where(signs == best, second, best), signs - others])
