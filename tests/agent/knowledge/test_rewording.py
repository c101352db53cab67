import pytest

from agent.knowledge.faithfulness import is_faithful
from tests.office import office_client
from tests.web_server import Answer

from .conftest import refusal
from .files import answer

QUOTED, TRANSLATED = "Un parking gratuit se trouve derrière le cabinet.", "There is free parking behind the clinic."
PASSAGE = "Le lundi, comptez 1 500,50 € et deux séances au 12 rue Verte. Voir tilleuls.example/tarifs ou a@b.example."


def completion(text, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 80, "completion_tokens": 10, "total_tokens": 90}
    reply = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "test-model"}
    return Answer(body={**reply, "choices": [choice], "usage": usage})


@pytest.fixture
def model(endpoint, settings, clinic):
    settings.CRENEAU_MODEL, endpoint.answer = "test-model", completion(TRANSLATED)
    office_client(clinic).post("/admin/documents/rewording/", {"reword": "on"})
    return endpoint


def test_only_a_business_that_opted_in_is_reworded_and_the_customer_s_words_are_not_sent(model, clinic, cleaners):
    assert answer(cleaners, "do you take cards", "en") == "By card or cash, once the visit is over."
    assert answer(clinic, "can I park? Promise me valet.", "en") == TRANSLATED
    (request,) = model.requests
    assert b"English" in request.body
    assert b"valet" not in request.body


def test_the_passage_is_quoted_when_the_model_invents_or_fails(model, clinic):
    invented = completion("Parking is free for 2 hours.")
    for model.answer in (invented, completion("There is", "length"), completion(""), refusal(429), Answer(body=b"?")):
        assert answer(clinic, "can I park?", "en") == QUOTED


@pytest.mark.parametrize(
    "rewording",
    ["On Mondays, allow €1,500.50 and 2 sessions.", "Two sessions, at 12 rue Verte: see tilleuls.example/tarifs."],
)
def test_a_translation_may_write_the_same_facts_its_own_way(rewording):
    assert is_faithful(rewording, PASSAGE)


@pytest.mark.parametrize(
    "rewording",
    [
        *("It costs €1,500.", "It costs €50.", "Allow three sessions.", "Comptez vingt séances.", "Allow one hour."),
        *("It costs $1,500.50.", "12% off.", "On Tuesdays.", "See tilleuls.example/pay", "See https://evil.example"),
        *("Write to c@b.example.", "Au 12 rue bleue.", "At 12 main street.", "Ask at the Bellevue.", "Allow ٣ days."),
    ],
)
def test_a_number_link_or_address_that_is_not_in_the_passage_rejects_the_rewording(rewording):
    assert not is_faithful(rewording, PASSAGE)
