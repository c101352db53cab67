"""Whatever phrase is repeated, four times the text takes about four times the work."""

from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from agent.language.consent import judge_consent
from agent.language.lexicon import load_lexicon
from agent.language.when import read_when
from tests.work import lines_run

from .test_any_input import WORDS

CONSENT_WORDS = st.sampled_from(sorted(" ".join(phrase) for phrase in load_lexicon("consent", "fr").phrases))
LANGUAGES = st.sampled_from(["en", "fr"])
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def phrases(words):
    return st.lists(st.one_of(words, st.sampled_from(",.?-")), min_size=1, max_size=3).map(" ".join)


def growth(read, phrase):
    read(phrase)
    return lines_run(read, f"{phrase} " * 100) / lines_run(read, f"{phrase} " * 25)


@SEEDED
@given(phrases(WORDS), LANGUAGES)
def test_dates(phrase, language):
    assert growth(lambda text: read_when(text, language=language, today=date(2027, 3, 1), expected=True), phrase) < 4.6


@SEEDED
@given(phrases(CONSENT_WORDS), LANGUAGES)
def test_consent(phrase, language):
    assert growth(lambda text: judge_consent(text, language=language), phrase) < 4.6
