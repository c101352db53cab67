import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.language.consent import Consent, judge_consent, read_yes_no


@pytest.mark.parametrize(
    ("language", "text", "agrees_to"),
    [
        ("en", "Yes, no problem", {"book", "move", "cancel"}),
        ("fr", "oui annulez", {"cancel"}),
        ("en", "yes cancel it", {"cancel"}),
        ("en", "ok cancel", {"cancel"}),
        ("en", "book it", {"book", "move"}),
        ("fr", "oui déplacez-le", {"move"}),
        ("fr", "je confirme le rendez-vous", {"book", "move"}),
        ("en", "ok see you then", {"book", "move"}),
        ("en", "Yes, I'd like that very much", {"book", "move"}),
        ("en", "bet, book it", {"book", "move"}),
        ("en", "yeah I bet", set()),
        ("en", "yes, are those right", set()),
        ("en", "yes, I want to be sure", set()),
        ("en", "yeah, like that would work", set()),
        ("fr", "oui, tout ça pour ça", set()),
        ("en", "ok keep it", set()),
        ("en", "yes don't cancel", set()),
        ("fr", "c'est impensable", set()),
    ],
)
def test_a_reply_agrees_only_to_what_was_read_back(language, text, agrees_to):
    verdicts = {about: judge_consent(text, language=language, about=about) for about in ("book", "move", "cancel")}
    assert {about for about, verdict in verdicts.items() if verdict is Consent.YES} == agrees_to


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("non merci", Consent.NO),
        ("I don't agree", Consent.NO),
        ("oui oui mais en fait non", Consent.NO),
        ("oui mais pas mardi", Consent.UNCLEAR),
        ("je ne sais pas", Consent.UNCLEAR),
        ("", Consent.UNCLEAR),
    ],
)
def test_a_plain_refusal_is_told_from_a_doubt(text, verdict):
    assert judge_consent(text, language="fr") is verdict


YESES = st.lists(
    st.sampled_from(["yes", "oui", "ok,", "that's perfect", "je confirme", "thanks", "book it"]), max_size=3
)
RESERVATIONS = [
    "but",
    "mais",
    "if",
    "si",
    "not",
    "pas",
    "no",
    "non",
    "?",
    "3",
    "jeudi",
    "tomorrow",
    "can't",
    "🙄",
    "Maya",
]


@settings(derandomize=True, database=None, deadline=None)
@given(YESES, st.sampled_from(RESERVATIONS), YESES, st.sampled_from(["en", "fr"]))
def test_one_reservation_anywhere_withholds_consent(before, reservation, after, language):
    assert judge_consent(" ".join([*before, reservation, *after]), language=language) is not Consent.YES


@pytest.mark.parametrize(
    ("language", "text", "answer"),
    [
        ("fr", "oui mon médecin me l'a faite", True),
        ("fr", "j'en ai une", True),
        ("en", "yes i do", True),
        ("en", "no problem", True),
        ("fr", "non j'en ai pas", False),
        ("fr", "pas encore", False),
        ("en", "no, I haven't seen a doctor yet", False),
        ("en", "I don't have one", False),
        ("en", "nothing extra", False),
        ("fr", "oui mais je l'ai perdue", None),
        ("fr", "je ne sais pas", None),
        ("en", "do I have to?", None),
        ("en", "just the oven", None),
    ],
)
def test_an_ordinary_question_is_answered_leniently(language, text, answer):
    assert read_yes_no(text, language=language) is answer
