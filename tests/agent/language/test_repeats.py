import pytest

from agent.language.repeats import read_repeat


@pytest.mark.parametrize(
    ("language", "text", "unit", "interval", "weekdays", "count"),
    [
        ("en", "every other tuesday", "week", 2, {1}, None),
        ("en", "monthly", "month", 1, set(), None),
        ("en", "weekly for 6 weeks", "week", 1, set(), 6),
        ("en", "6 weekly sessions", "week", 1, set(), 6),
        ("en", "every 3 weeks, 4 times", "week", 3, set(), 4),
        ("en", "twice a week for 3 weeks", "week", 1, set(), 6),
        ("en", "not weekly, every two weeks", "week", 2, set(), None),
        ("fr", "tous les 15 jours", "week", 2, set(), None),
        ("fr", "un mardi sur deux", "week", 2, {1}, None),
        ("fr", "une fois par mois", "month", 1, set(), None),
        ("fr", "lundi et jeudi pendant 5 semaines", "week", 1, {0, 3}, 10),
        ("fr", "10 séances, toutes les semaines", "week", 1, set(), 10),
    ],
)
def test_a_rhythm_is_read_with_its_days_and_its_count(language, text, unit, interval, weekdays, count):
    repeat = read_repeat(text, language=language)
    assert (repeat.unit, repeat.interval, repeat.weekdays, repeat.count) == (unit, interval, weekdays, count)
    assert not repeat.once


@pytest.mark.parametrize("text", ["just once", "a one-off", "une seule fois", "une fois"])
def test_a_single_visit_is_told_apart(text):
    assert read_repeat(text, language="fr").once


@pytest.mark.parametrize(
    "text",
    [
        "le médecin m'a prescrit 10 séances",
        "regular clean",
        "mondays are good",
        "je travaille tous les lundis",
        "tous les jours sauf lundi",
        "I'm away for 2 weeks, monday then",
    ],
)
def test_other_talk_of_weeks_and_sessions_is_no_repeat(text):
    assert read_repeat(text, language="fr") is None
