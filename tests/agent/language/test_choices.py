from datetime import date, datetime, time

import pytest

from agent.language.choices import read_choice

TODAY = date(2027, 3, 1)
THURSDAY = [datetime.combine(date(2027, 3, 4), time(hour)) for hour in (13, 14, 16)]


@pytest.mark.parametrize(
    ("language", "text", "index"),
    [
        ("fr", "le 2e", 1),
        ("fr", "le 1er", 0),
        ("fr", "bon ben le premier alors", 0),
        ("fr", "pas le premier, le deuxième", 1),
        ("fr", "le premier, non le deuxième", 1),
        ("fr", "le troisième, surtout pas le premier", 2),
        ("fr", "celui de 14h", 1),
        ("fr", "pas 14h, 16h", 2),
        ("en", "2", 1),
        ("en", "4", 2),
        ("en", "1pm", 0),
        ("en", "the one at 4", 2),
        ("en", "the last one", 2),
        ("en", "the earliest", 0),
        ("en", "the middle one", 1),
        ("en", "the third one, first is too early", 2),
        ("en", "Not 1, I prefer 2", 1),
        ("en", "I can't do the first, the second please", 1),
    ],
)
def test_a_slot_is_picked_by_rank_or_by_time(language, text, index):
    assert read_choice(text, language=language, today=TODAY, offered=THURSDAY) == index


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "can you do 3 pm?"),
        ("en", "2pm on friday"),
        ("en", "first one but on friday"),
        ("en", "it's my first time"),
        ("en", "first I need to know the price"),
        ("en", "I have 2 dogs"),
        ("en", "wait a second"),
        ("en", "1 or 2"),
        ("en", "not the first"),
        ("en", "on the 2nd"),
        ("fr", "le 1er avril"),
        ("fr", "celui de jeudi"),
        ("fr", "le premier est trop tôt"),
        ("fr", "le premier c'est combien"),
        ("fr", "surtout pas le troisième"),
    ],
)
def test_a_new_search_or_a_doubt_picks_nothing(language, text):
    assert read_choice(text, language=language, today=TODAY, offered=THURSDAY) is None


def test_a_day_picks_the_only_slot_on_that_day():
    offered = [datetime.combine(date(2027, 3, day), time(9)) for day in (3, 4, 5)]
    assert read_choice("celui de jeudi", language="fr", today=TODAY, offered=offered) == 1
    assert read_choice("9h", language="fr", today=TODAY, offered=offered) is None


def test_a_yes_picks_a_slot_only_when_it_was_the_only_one():
    assert read_choice("ok", language="en", today=TODAY, offered=THURSDAY[:1]) == 0
    assert read_choice("ok", language="en", today=TODAY, offered=THURSDAY) is None


@pytest.mark.parametrize(
    ("text", "index"),
    [("ni le premier ni le dernier", 1), ("le plus tard des trois", 2), ("le deuxième fera l'affaire", 1)],
)
def test_a_rank_is_found_by_elimination_and_among_other_words(text, index):
    assert read_choice(text, language="fr", today=TODAY, offered=THURSDAY) == index
