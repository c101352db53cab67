from dataclasses import dataclass

from bookings.scheduling.catalogue import Faq
from bookings.scheduling.texts import localize

from .ideas import language_of, words_of
from .models import Chunk


@dataclass(frozen=True)
class Passage:
    """The business's own words, unless `reworded`. `source` is the FAQ's question or the document's name."""

    text: str
    source: str
    heading: str
    language: str
    reworded: bool = False
    # That it answers the question for which it was found.
    chance: float = 0

    @property
    def whole(self) -> str:
        return f"{self.heading}\n{self.text}".strip()

    @classmethod
    def of_faq(cls, entry: Faq, language: str) -> "Passage":
        question, answer = localize(entry.question, language), localize(entry.answer, language)
        return cls(answer, question, question, language_of(words_of(f"{question} {answer}"), language))

    @classmethod
    def of_chunk(cls, chunk: Chunk, document_name: str) -> "Passage":
        return cls(chunk.text, document_name, chunk.heading, chunk.language)
