"""Finds the entry of a business's FAQ that answers a question, by the words that they share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from agent.language.phrases import alike, content_words
from bookings.scheduling.catalogue import Faq
from bookings.scheduling.texts import localize

_LEAST_SHARE = 0.5


class Passage(Protocol):
    """The business's own words, and where they stand."""

    @property
    def text(self) -> str: ...

    @property
    def source(self) -> str: ...


@dataclass(frozen=True)
class FaqPassage:
    text: str
    source: str


def match_faq(entries: Iterable[Faq], question: str, language: str) -> Passage | None:
    asked = _telling(question, language)
    best, best_share = None, 0.0
    for entry in entries:
        title, answer = localize(entry.question, language), localize(entry.answer, language)
        in_title, in_answer = _telling(title, language), _telling(answer, language)
        covered = _share(asked, in_title + in_answer)
        share = (covered + max(covered, _share(in_title, asked))) / 2
        if share >= _LEAST_SHARE and share > best_share:
            best, best_share = FaqPassage(answer, title), share
    return best


def _telling(text: str, language: str) -> list[str]:
    return [word.key for word in content_words(text, language) if word.key.isalpha() and not word.is_common]


def _share(words: list[str], among: list[str]) -> float:
    return sum(any(alike(word, other) for other in among) for word in words) / max(len(words), 1)
