from dataclasses import replace
from decimal import Decimal

import pytest
from langchain_core.messages import AIMessage

from bookings.orders import Terms
from tests import cast
from tests.agent.chatting import IN_ENGLISH, TO_THE_READ_BACK, Chat

pytestmark = pytest.mark.usefixtures("clock")


class Scripted:
    """A chat model that makes the given rounds of calls, then none."""

    def __init__(self, *rounds):
        self.rounds, self.asked = list(rounds), 0

    def bind_tools(self, *arguments, **options):
        return self

    def invoke(self, *arguments, **options):
        self.asked += 1
        calls = self.rounds.pop(0) if self.rounds else []
        return AIMessage("", tool_calls=[{"name": name, "args": args, "id": name} for name, args in calls])


def test_the_read_back_gives_every_term():
    chat = Chat("brightside", "en")
    reply = chat.say("3 seater sofa tuesday 2pm, 12 Marigold Way 78704, I'm Sam Hill 512 555 0181", "yes", "no")
    assert reply.expects == "confirmation"
    for term in ("Sofa cleaning", "Tuesday, March 2", "2:00 PM", "$99.00", "Sam Hill", "555-0181", "12 Marigold Way"):
        assert term in reply.text
    assert not chat.booked


@pytest.mark.parametrize(
    ("language", "answer"),
    [("fr", "Oui mais pas mardi"), ("en", "I don't agree"), ("en", "yes but only for $100"), ("fr", "oui ?")],
)
def test_a_reservation_books_nothing(language, answer):
    chat = Chat("tilleuls", language)
    chat.say(*(TO_THE_READ_BACK if language == "fr" else IN_ENGLISH), answer)
    assert not chat.booked


def test_yes_no_problem_books():
    chat = Chat("tilleuls", "en")
    reply = chat.say(*IN_ENGLISH, "Yes, no problem")
    assert [record.reference for record in chat.booked] == [reply.booking]
    assert reply.booking in reply.text


def test_a_yes_sent_before_the_read_back_books_nothing():
    chat = Chat("tilleuls")
    chat.say(*TO_THE_READ_BACK)
    assert chat.say("ok", in_turn=False).expects == "confirmation"
    assert (chat.refusals, chat.booked) == (["too_early"], [])
    assert chat.say("ok").booking


def test_only_the_latest_read_backs_own_button_books():
    chat = Chat("tilleuls")
    first_button = chat.say(*TO_THE_READ_BACK).buttons[0].action
    chat.say("plutôt 16h", "oui")
    assert "plus valable" in chat.press(first_button).text
    assert not chat.booked
    chat.press(0)
    assert [record.start for record in chat.booked] == [cast.at(chat.repository.business, "2027-03-04 16:00")]


def test_a_yes_after_a_no_gets_a_new_read_back_first():
    chat = Chat("tilleuls")
    assert chat.say(*TO_THE_READ_BACK, "non").expects == "anything"
    assert chat.say("oui").expects == "confirmation"
    assert not chat.booked


def test_a_second_yes_books_no_second_visit():
    chat = Chat("tilleuls")
    chat.say(*TO_THE_READ_BACK, "oui", "oui")
    assert len(chat.booked) == 1


def test_a_price_that_changed_since_the_read_back_is_read_back_again():
    chat = Chat("tilleuls")
    chat.say(*TO_THE_READ_BACK)
    business = chat.repository.business
    dearer = tuple(replace(service, price=Decimal(80)) for service in business.all_services)
    chat.repository.business = replace(business, all_services=dearer)
    reply = chat.say("oui")
    assert (reply.expects, chat.booked) == ("confirmation", [])
    assert "80,00" in reply.text
    chat.say("oui")
    assert [record.price for record in chat.booked] == [80]


def test_a_slot_taken_before_the_yes_gets_an_apology_and_fresh_options(clock):
    chat = Chat("tilleuls", "en")
    chat.say(*IN_ENGLISH)
    clock.shift(11 * 60)
    start = cast.at(chat.repository.business, "2027-03-04 15:00")
    chat.repository.book(cast.CUSTOMER, cast.OSTEO, start, cast.BRUNO, Terms(), "other")
    reply = chat.say("yes")
    assert "sorry" in reply.text
    assert (reply.expects, chat.offered) == ("choice", ["Thu 04 14:00", "Thu 04 16:00", "Thu 04 16:30"])
    assert len(chat.booked) == 1


def test_a_slot_never_offered_is_refused_with_the_next_step():
    chat = Chat("tilleuls", llm=Scripted([], [("choose_slot", {"start": "2027-03-04T10:15"})]))
    chat.say("ostéo jeudi matin", "bloquez-moi ce truc bizarre")
    (refusal,) = chat.trace.refusals
    assert refusal.refusal == "not_offered"
    assert "2027-03-04T09:00" in refusal.result
    assert "set_times" in refusal.result
    assert chat.reply.expects == "choice"


@pytest.mark.parametrize(
    ("call", "refusal"),
    [
        (("agree", {}), "no_consent"),
        (("agree", {"consent": True, "price": 0}), "bad_arguments"),
        (("book_now", {}), "unknown_tool"),
        (("set_contact", {"name": "Mallory Evans"}), "not_said"),
        (("set_times", {}), "bad_times"),
        (("set_address", {"line": "1 Invented Road"}), "not_said"),
        (("add_note", {"words": "free of charge"}), "not_said"),
        (("ask_about", {"sources": ["faq99"]}), "unknown_source"),
        (("choose_booking", {"reference": "ABC"}), "no_request"),
        (("set_service", {"keys": ["surgery"]}), "unknown_service"),
    ],
)
def test_a_guard_answers_a_models_breach_and_changes_nothing(call, refusal):
    model = Scripted()
    chat = Chat("tilleuls", llm=model)
    button = chat.say(*TO_THE_READ_BACK).buttons[0]
    model.rounds = [[call]]
    assert chat.say("mon chat miaule bizarrement").expects == "confirmation"
    assert (chat.refusals, chat.booked) == ([refusal], [])
    assert chat.reply.buttons[0] == button


def test_a_model_cannot_vouch_for_a_prerequisite():
    chat = Chat("tilleuls", llm=Scripted([], [("set_answer", {"question": "ordonnance", "value": True})]))
    assert chat.say("bilan kiné jeudi", "mon chat miaule bizarrement").expects == "answer:ordonnance"
    assert chat.refusals == ["not_said"]


def test_a_model_that_never_stops_is_cut_short_and_the_local_reader_answers():
    model = Scripted(*([("set_service", {"keys": [f"guess-{n}"]})] for n in range(50)))
    chat = Chat("tilleuls", llm=model)
    assert chat.say("mon chat miaule, ostéo jeudi matin").expects == "choice"
    assert (chat.trace.route, chat.trace.fallback_cause, model.asked) == ("fallback", "step_cap", 3)


def test_a_repeated_call_falls_back_and_plain_replies_cost_no_call():
    model = Scripted(*[[("agree", {})]] * 9)
    chat = Chat("tilleuls", llm=model)
    chat.say("mon chat miaule, ostéo jeudi matin")
    assert (chat.trace.fallback_cause, model.asked) == ("repeated_call", 2)
    chat.press(0)
    chat.say("Léa Roy, 01 99 00 11 22")
    asked = model.asked
    chat.say("non merci", "oui")
    assert (len(chat.booked), model.asked) == (1, asked)
