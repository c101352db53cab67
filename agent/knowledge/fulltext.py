"""The chunks' full-text index. Accents are removed in Python, since `unaccent` is an extension."""

from collections.abc import Sequence

from django.db import connection

from .ideas import COMMON, CONFIGURATIONS, Idea, spellings, words_of
from .models import Chunk

_CANDIDATES = 20

_INDEX = """
    UPDATE knowledge_chunk
    SET terms = setweight(to_tsvector(new.config, new.heading), 'A') || to_tsvector(new.config, new.body)
    FROM unnest(%s::bigint[], %s::regconfig[], %s::text[], %s::text[]) new (id, config, heading, body)
    WHERE knowledge_chunk.id = new.id
"""

# One query for each idea, which any of its spellings satisfies. An idea that few chunks hold counts for more.
_SEARCH = """
    WITH idea AS MATERIALIZED (
        SELECT number, string_agg('(' || query::text || ')', '|')::tsquery AS query
        FROM unnest(%s::int[], %s::regconfig[], %s::text[]) spelling (number, config, phrase),
             phraseto_tsquery(config, phrase) query
        WHERE numnode(query) > 0 GROUP BY number
    ), hit AS (
        SELECT chunk.id, ts_rank(chunk.terms, idea.query) AS rank, count(*) OVER (PARTITION BY idea.number) AS holders
        FROM knowledge_chunk chunk
        JOIN knowledge_document document ON document.id = chunk.document_id AND document.status = 'live'
        JOIN idea ON chunk.terms @@ idea.query
        WHERE chunk.business_id = %s
    )
    SELECT id FROM hit GROUP BY id ORDER BY sum(1 / ln(holders + 2)) DESC, sum(rank) DESC, id LIMIT %s
"""


def index(chunks: Sequence[Chunk]) -> None:
    rows = [
        (chunk.pk, CONFIGURATIONS[chunk.language], " ".join(words_of(chunk.heading)), " ".join(words_of(chunk.text)))
        for chunk in chunks
    ]
    if rows:
        with connection.cursor() as cursor:
            cursor.execute(_INDEX, [list(column) for column in zip(*rows, strict=True)])


def candidates(business_id: int, asked: Sequence[Idea]) -> list[int]:
    """The ids of the live chunks that hold most of these ideas, best first."""
    rows = [
        (number, CONFIGURATIONS[language], phrase)
        for number, idea in enumerate(asked)
        if idea.weight > COMMON
        for phrase, language in spellings(idea)
    ]
    if not rows:
        return []
    with connection.cursor() as cursor:
        cursor.execute(_SEARCH, [*(list(column) for column in zip(*rows, strict=True)), business_id, _CANDIDATES])
        return [chunk_id for (chunk_id,) in cursor.fetchall()]
