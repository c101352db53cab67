"""Finds the passage of a business's FAQ or documents that answers a question."""

import logging
import re
from collections.abc import Sequence

from django.conf import settings
from django.db.models import F

from agent.llm.waiting import give_the_connection_back
from bookings.queries.catalogue import catalogue_of
from bookings.tenancy import scope

from . import embeddings, fulltext, ranking
from .ideas import ideas_of, language_of, words_of
from .models import Chunk, Document
from .passages import Passage
from .rewording import reworded

LONGEST_QUESTION = 500

logger = logging.getLogger(__name__)


def find_passage(business_id: int, question: str, language: str) -> Passage | None:
    """None when no passage is good. Call it outside any transaction: it may ask a model."""
    question, language = question.replace("\0", " ")[-LONGEST_QUESTION:], language[:2]
    if not words_of(question):
        return None
    faq = [Passage.of_faq(entry, language) for entry in catalogue_of(business_id).faq]
    passage = _by_title(faq, question) or _by_words(business_id, faq, question, language)
    if passage is None and settings.EMBEDDING_MODEL:
        passage = _by_meaning(business_id, faq, question)
    return reworded(business_id, passage, language) if passage else None


def _by_title(faq: Sequence[Passage], question: str) -> Passage | None:
    """Also finds a question made only of small words, such as "Who are you?"."""
    words = words_of(question)
    return next((passage for passage in faq if words_of(passage.heading) == words), None)


def _by_words(business_id: int, faq: Sequence[Passage], question: str, language: str) -> Passage | None:
    language = language_of(words_of(question), language)
    # The question may be one sentence of a message that says other things too.
    sentences = [sentence for sentence in re.split(r"(?<=[.!?])\s+|\n", question) if "?" in sentence]
    readings = ideas_of([(text, language) for text in dict.fromkeys([question, *sentences])])
    with scope(business_id):
        passages = [*faq, *_passages(fulltext.candidates(business_id, readings[0]))]
    parts = ideas_of([(part, passage.language) for passage in passages for part in (passage.heading, passage.text)])
    scores = [
        max(ranking.score(asked, heading, body) for asked in readings)
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    ]
    return passages[scores.index(max(scores))] if any(scores) else None


def _by_meaning(business_id: int, faq: Sequence[Passage], question: str) -> Passage | None:
    with scope(business_id):
        comparable = Document.objects.filter(status=Document.Status.LIVE, embedding_model=settings.EMBEDDING_MODEL)
        stored = dict(Chunk.objects.filter(document__in=comparable).values_list("id", "vector"))
    if not (faq or stored):
        return None
    give_the_connection_back()
    try:
        asked, of_faq = embeddings.embed_question(question, [passage.whole for passage in faq])
    except embeddings.Failed as failure:
        logger.warning("Searching by full text alone: the embedding endpoint failed (%s)", failure.cause)
        return None
    if (nearest := embeddings.nearest(asked, [*of_faq, *(vector or b"" for vector in stored.values())])) is None:
        return None
    if nearest < len(faq):
        return faq[nearest]
    with scope(business_id):
        return next(iter(_passages([list(stored)[nearest - len(faq)]])), None)


def _passages(chunk_ids: list[int]) -> list[Passage]:
    chunks = Chunk.objects.defer("terms", "vector").annotate(name=F("document__name")).filter(pk__in=chunk_ids)
    return [Passage.of_chunk(chunk, chunk.name) for chunk in sorted(chunks, key=lambda one: chunk_ids.index(one.pk))]
