from decimal import Decimal

import pytest

from agent.language.numbers import read_numbers
from agent.language.text import close, fold, tokenize


def test_folding_drops_case_and_accents():
    assert fold("Après-Midi, SŒUR") == "apres-midi, soeur"


def test_tokens_keep_their_place_whatever_folding_does_to_lengths():
    text = "Sœur, c’est 14h30, I can’t"
    tokens = tokenize(text)
    assert [token.text for token in tokens] == ["soeur", ",", "c", "est", "14", "h", "30", ",", "i", "cant"]
    assert [text[token.start : token.end] for token in tokens][:4] == ["Sœur", ",", "c", "est"]


@pytest.mark.parametrize(
    ("word", "known", "is_close"),
    [
        ("jeudii", "jeudi", True),
        ("thrusday", "thursday", True),
        ("tomorow", "tomorrow", True),
        ("marti", "mardi", False),
        ("romain", "demain", False),
        ("impensable", "impeccable", False),
    ],
)
def test_small_typos_are_forgiven_and_other_words_are_not(word, known, is_close):
    assert close(word, known) is is_close


@pytest.mark.parametrize(
    ("language", "written", "value"),
    [
        ("en", "1,500", "1500"),
        ("en", "1.5k", "1500"),
        ("en", "twelve hundred", "1200"),
        ("en", "one hundred and five", "105"),
        ("en", "twenty-first", "21"),
        ("fr", "1 500", "1500"),
        ("fr", "12,5", "12.5"),
        ("fr", "1.200,50", "1200.50"),
        ("fr", "quatre-vingt-dix-sept", "97"),
        ("fr", "vingt et un", "21"),
    ],
)
def test_a_number_is_read_with_its_span(language, written, value):
    (number,) = read_numbers(f"~ {written} m", language=language)
    assert (number.value, number.span) == (Decimal(value), (2, 2 + len(written)))
