"""Every reader takes any text, without crashing and with work in proportion to its length."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.language.choices import read_choice
from agent.language.consent import Shown, judge_consent, read_yes_no
from agent.language.contacts import read_address, read_email, read_name, read_phone
from agent.language.lexicon import load_lexicon
from agent.language.numbers import read_numbers
from agent.language.repeats import read_repeat
from agent.language.when import anchored, read_when
from tests.work import lines_run

OFFERED = [datetime.combine(date(2027, 3, 4), time(hour)) for hour in (9, 14, 19)]
FIGURES = [*map(str, (0, 1, 2, 3, 7, 10, 12, 15, 24, 29, 31, 45, 930, 2027, 9999, 78704)), "00", "1.5", "²"]
FIGURES += ["1er", "2nd", "31st", "0th", "9:30", "24:00", "31/2", "0/0", "1/1/1"]


def one_phrase_a_meaning():
    """So that rare tags are drawn as often as those with hundreds of wordings."""
    lexicons = [load_lexicon(name, "fr") for name in ("when", "repeats", "choices", "names", "addresses")]
    by_tags = {str(tags): " ".join(phrase) for lexicon in lexicons for phrase, tags in lexicon.phrases.items()}
    return sorted(by_tags.values())


WORDS = st.one_of(st.sampled_from(one_phrase_a_meaning()), st.sampled_from(FIGURES))
MESSAGES = st.one_of(st.text(max_size=40), st.lists(WORDS, max_size=10).map(" ".join))


def read_everything(text, language="fr", today=date(2027, 3, 1), expected=True):
    """Run every reader, and return the spans that they report."""
    country = "FR" if language == "fr" else "US"
    now = datetime.combine(today, time(23), ZoneInfo("Europe/Paris"))
    judge_consent(text, language=language, about="move", shown=Shown(today, now, now))
    when = read_when(text, language=language, today=today, now=now, expected=expected)
    anchored(when, now + timedelta(days=40), today)
    read_yes_no(text, language=language)
    assert read_choice(text, language=language, today=today, offered=OFFERED) in (None, 0, 1, 2)
    several = [
        when,
        read_repeat(text, language=language),
        read_address(text, postcodes=["78704"], country=country, expected=expected),
    ]
    single = [
        read_name(text, language=language, expected=expected),
        read_phone(text, country=country),
        read_email(text),
        *read_numbers(text, language=language),
    ]
    return [span for found in several if found for span in found.spans] + [found.span for found in single if found]


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(MESSAGES, st.sampled_from(["en", "fr"]), st.dates(date(2020, 1, 1), date(2100, 1, 1)), st.booleans())
def test_any_message_is_read_and_its_spans_lie_inside_it(text, language, today, expected):
    assert all(0 <= start < end <= len(text) for start, end in read_everything(text, language, today, expected))


@pytest.mark.parametrize(
    "piece",
    [
        "1 ",
        "oui ",
        "lundi, ",
        "pas le 12 ou ",
        "à 9h demain ",
        "vingt ",
        "je suis Mr ",
        "Mr ",
        "12 rue de ",
        "le premier ",
        "le lundi après mon ",
        "lundi matin ou ",
        "oui je suis malade et ",
    ],
)
def test_work_grows_in_proportion_to_length(piece):
    read_everything(piece)
    assert lines_run(read_everything, piece * 160) < 4.6 * lines_run(read_everything, piece * 40)
