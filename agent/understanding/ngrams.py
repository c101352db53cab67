"""A text as hashed runs of letters and words, which need no encoder and bear typos."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from zlib import crc32

from agent.language.text import fold

BUCKETS = 1 << 15
_LONGEST_TEXT = 600
_WORD = re.compile(r"\w+|[?!@€$£]|[^\w\s\x00-\x7f]")


def words_in(text: str) -> list[str]:
    """The start and the end of a long text, where people say what they want."""
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]} {text[-_LONGEST_TEXT // 2 :]}"
    return _WORD.findall(re.sub(r"\d", "0", fold(text)))


def letter_runs(words: list[str], sizes: tuple[int, ...] = (2, 3, 4, 5)) -> Iterator[str]:
    for word in map(" {} ".format, words):
        yield from (word[start : start + size] for size in sizes for start in range(len(word) - size + 1))


def word_runs(words: list[str], context: str = "") -> Iterator[str]:
    """With a `context`, each run counts twice: in general, and for what it means there."""
    runs = [*words, *map(" ".join, pairwise(["^", *words, "$"]))]
    yield from (f"|{run}" for run in runs)
    yield from (f"{context}|{run}" for run in runs if context)


def hashed(runs: Iterator[str]) -> Counter[int]:
    return Counter(crc32(run.encode(errors="ignore")) % BUCKETS for run in runs)
