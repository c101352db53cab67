"""Numbers in digits and in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from text_to_num import text2num  # type: ignore[import-untyped]

from agent.language.lexicon import Lexicon, load_lexicon
from agent.language.text import Span, Token, tokenize

_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3}){0,3}(?:(?!\1)[.,]([0-9]{1,2}))?")
_PLAIN = re.compile(r"[0-9]{1,15}(?:[.,][0-9]{1,6})?")
_MOST_WORDS = 9


@dataclass(frozen=True, slots=True)
class Number:
    """A number as written. `ordinal` marks "2nd" and "deuxième"; `spelled` marks one in words."""

    value: Decimal
    span: Span
    ordinal: bool = False
    spelled: bool = False


def read_numbers(text: str, *, language: str) -> list[Number]:
    """Every number in the text, in order: "1,500", "1 500", "12,5", "1.5k", "twelve hundred", "vingt et un", "2nd".

    "un", "une" and "one" are returned too, as `spelled`, though they are often mere articles. "14:30" and "12/03"
    are not numbers.
    """
    return [number for _, number in locate_numbers(tokenize(text), language).values()]


def locate_numbers(tokens: Sequence[Token], language: str) -> dict[int, tuple[int, Number]]:
    """The numbers by the index of their first token, each with its count of tokens."""
    lexicon = load_lexicon("numbers", language)
    words = [token.text for token in tokens]
    found = {}
    index = 0
    while index < len(tokens):
        read = _in_words(words, index, lexicon) if tokens[index].is_word else _in_digits(tokens, index, lexicon)
        if read is None:
            index += 1
            continue
        length, value, ordinal = read
        span = (tokens[index].start, tokens[index + length - 1].end)
        found[index] = (length, Number(value, span, ordinal, spelled=tokens[index].is_word))
        index += length
    return found


def _in_digits(tokens: Sequence[Token], index: int, lexicon: Lexicon) -> tuple[int, Decimal, bool] | None:
    written = tokens[index].text
    if grouped := _GROUPED.fullmatch(written):
        value = Decimal(written.replace(grouped[1], "").replace(",", "."))
    elif _PLAIN.fullmatch(written):
        value = Decimal(written.replace(",", "."))
    else:
        return None
    if _has_spaced_thousands(tokens, index):
        return 2, value * 1000 + int(tokens[index + 1].text), False
    if index + 1 < len(tokens):
        suffix = lexicon.phrases.get((tokens[index + 1].text,), {})
        glued = tokens[index + 1].start == tokens[index].end
        if "thousands" in suffix:
            return 2, Decimal(int(value * 1000)), False
        if "suffix" in suffix and (glued or suffix["suffix"] == "loose"):
            return 2, value, True
    return 1, value, False


def _has_spaced_thousands(tokens: Sequence[Token], index: int) -> bool:
    """True of "1 500", and not of the groups of a phone number."""
    head, tail, following = [*(token.text for token in tokens[index : index + 3]), "", ""][:3]
    return (
        bool(re.fullmatch(r"[1-9][0-9]? [0-9]{3}", f"{head} {tail}"))
        and tokens[index + 1].start == tokens[index].end + 1
        and not following.isdigit()
    )


def _in_words(words: Sequence[str], index: int, lexicon: Lexicon) -> tuple[int, Decimal, bool] | None:
    length, tags = lexicon.longest(words, index)
    if "ordinal" in tags:
        return length, Decimal(tags["ordinal"]), True
    if "cardinal" not in tags:
        return None
    run: list[str] = []
    for word in words[index : index + _MOST_WORDS]:
        if not lexicon.phrases.get((word,), {}).keys() & {"cardinal", "link"}:
            break
        run.append(word)
    for length in range(len(run), 0, -1):
        if "cardinal" in lexicon.phrases[(run[length - 1],)]:
            try:
                return length, Decimal(text2num(" ".join(run[:length]), tags["cardinal"])), False
            except ValueError:
                continue  # "nine thirty" is two numbers.
    return None
