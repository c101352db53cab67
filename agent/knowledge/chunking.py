"""Cuts a document into passages that can be quoted whole, each under its heading."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

LONGEST = 600


@dataclass(frozen=True)
class Block:
    """A paragraph, a list or a heading."""

    text: str
    is_heading: bool = False


@dataclass(frozen=True)
class Piece:
    heading: str
    text: str


def cut(blocks: Iterable[Block]) -> list[Piece]:
    pieces: list[Piece] = []
    heading, unused = "", False
    for block in blocks:
        if block.is_heading:
            # Short lines in a row, as in a price list, look like headings and must not be lost.
            heading, unused = f"{heading}\n{block.text}" if unused else block.text, True
            continue
        if heading.count("\n") > 1:
            listed, heading = heading.rsplit("\n", 1)
            pieces += [Piece("", text) for text in _short(listed)]
        text = block.text
        if not unused and pieces and pieces[-1].text.endswith(":"):
            text = f"{pieces.pop().text}\n{text}"
        pieces += [Piece(heading[-LONGEST:], part) for part in _short(text)]
        unused = False
    return pieces + [Piece("", text) for text in _short(heading) if unused]


def _short(text: str) -> Iterator[str]:
    """Breaks after a sentence or a line, and inside one only if it is too long by itself."""
    part = ""
    for sentence in re.split(r"(?<=[.!?] )|(?<=\n)", text):
        if part.strip() and len(part) + len(sentence) > LONGEST:
            yield from _wrapped(part.strip())
            part = ""
        part += sentence
    if part.strip():
        yield from _wrapped(part.strip())


def _wrapped(text: str) -> list[str]:
    return [text] if len(text) <= LONGEST else textwrap.wrap(text, LONGEST)
