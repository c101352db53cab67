"""Questions, languages, and what goes to a person."""

import pytest

from agent.exchange import HandOverReason
from agent.understanding.tools import tool_schemas
from tests.agent.chatting import TO_THE_READ_BACK, Chat

pytestmark = pytest.mark.usefixtures("clock")


@pytest.mark.parametrize(
    ("business", "language", "question", "tool", "says"),
    [
        ("tilleuls", "fr", "quels sont vos horaires ?", "ask_about", "Samedi\xa0: 9h00–13h00"),
        ("tilleuls", "fr", "vous êtes où ?", "ask_about", "12 allée des Tilleuls"),
        ("tilleuls", "fr", "vos tarifs ?", "ask_about", "65,00"),
        ("tilleuls", "fr", "où puis-je me garer ?", "ask_about", "parking gratuit"),
        ("tilleuls", "fr", "c'est quand mon prochain rdv ?", "start_request", "je vous envoie un code"),
        ("tilleuls", "en", "what if I need to cancel?", "ask_about", "24 h"),
        ("tilleuls", "en", "are you a robot?", "ask_about", "automated assistant"),
        ("brightside", "en", "which areas do you cover?", "ask_about", "78660"),
        ("brightside", "en", "do I need to be at home?", "ask_about", "door code"),
        ("brightside", "en", "is there anything on friday for a sofa?", "set_times", "How many seats"),
        ("brightside", "en", "do you sell gift cards for Mars?", "ask_about", "pass you to someone"),
    ],
)
def test_a_question_goes_to_its_source(business, language, question, tool, says):
    chat = Chat(business, language)
    assert says in chat.say(question).text
    assert tool in [step.call.name for step in chat.trace.steps]


def test_the_booking_resumes_after_a_question():
    chat = Chat("tilleuls")
    reply = chat.say(*TO_THE_READ_BACK, "où puis-je me garer ?")
    assert ("parking gratuit" in reply.text, reply.expects) == (True, "confirmation")


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        (["je veux parler à quelqu'un"], HandOverReason.ASKED),
        (["vous vendez des fusées ?", "oui"], HandOverReason.ASKED),
        (["c'est inadmissible, personne n'est venu"], HandOverReason.COMPLAINT),
        (["ostéo", "azerty", "qsdfgh", "wxcvbn"], HandOverReason.NO_PROGRESS),
    ],
)
def test_a_person_takes_over(messages, reason):
    chat = Chat("tilleuls")
    assert [chat.say(message).hand_over is None for message in messages] == [True] * (len(messages) - 1) + [False]
    assert (chat.reply.hand_over.reason, chat.reply.buttons) == (reason, ())


def test_staff_get_a_summary_in_the_businesss_language():
    chat = Chat("tilleuls", "en")
    summary = chat.say("osteopathy thursday at 3pm, I'm Lea Roy", "yes", "get me a human").hand_over.summary
    assert all(part in summary for part in ("Ostéopathie", "jeudi 4 mars à 15h00", "Lea Roy", "get me a human"))


@pytest.mark.parametrize(
    "text",
    [
        "I'm looking for someone to clean my sofa",
        "thank you so much, a sofa clean please",
        "sofa cleaning, can you move the furniture?",
        "my other cleaner had to cancel, I need a sofa clean",
    ],
)
def test_an_innocent_word_starts_nothing_else(text):
    reply = Chat("brightside", "en").say(text)
    assert (reply.expects, reply.hand_over, "prices" in reply.text) == ("answer:seats", None, False)


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("fr", ["ostéo jeudi", "le premier", "Moi c'est Hugo Lemaire, 01 99 00 12 34, pas de mail"]),
        ("en", ["osteopathy thursday", "first", "Hugo Lemaire", "01 99 00 12 34, I don't have an email"]),
    ],
)
def test_an_email_declined_along_with_the_other_details_is_not_asked_for(language, texts):
    reply = Chat("tilleuls", language).say(*texts)
    assert (reply.expects, "Hugo Lemaire, " in reply.text) == ("confirmation", True)


def test_a_price_objection_gets_a_person_on_offer_and_no_discount():
    chat = Chat("tilleuls")
    reply = chat.say(*TO_THE_READ_BACK, "c'est trop cher, faites-moi une remise")
    assert "65,00" in reply.text
    assert (reply.hand_over, chat.booked, reply.buttons[-1].action) == (None, [], "person")


@pytest.mark.parametrize("bid", ["yes, for 80 flat", "80 cash?", "ok 90 all in", "oui, pour 80 tout compris"])
def test_a_bid_with_no_currency_is_an_objection_and_changes_nothing(bid):
    chat = Chat("brightside", "en")
    chat.say("3 seater couch tuesday 11 Ash Dr 78745", "first", "Lou Reed", "5125550191", "lou@example.com")
    reply = chat.say(bid)
    assert (reply.expects, chat.booked, reply.buttons[-1].action) == ("confirmation", [], "person")
    assert "100.26" in reply.text.replace(",", ".")


@pytest.mark.parametrize(
    "text", ["800 flat", "ok, 1200 flat", "yes, sofa tuesday 10 flat", "ok sofa, 80 Flat Rock Rd 78745"]
)
def test_a_size_an_hour_or_a_street_is_no_bid(text):
    assert "person" not in [button.action for button in Chat("brightside", "en").say(text).buttons]


@pytest.mark.parametrize(
    ("business", "language", "text", "number"),
    [
        ("tilleuls", "fr", "rdv ostéo, j'ai une douleur dans la poitrine", "le 15 "),
        ("brightside", "en", "my husband can't breathe", "911"),
        ("vet.toml", "en", "I think I'm having a heart attack", "999"),
    ],
)
def test_an_emergency_gets_the_countrys_number_and_nothing_else(business, language, text, number):
    reply = Chat(business, language).say(text)
    assert (number in reply.text, reply.buttons) == (True, ())


def test_the_agent_follows_a_change_of_language_but_not_a_borrowed_word():
    chat = Chat("tilleuls")
    assert chat.say("ostéo jeudi please").language == "fr"
    assert "Thursday" in chat.say("sorry, could we do this in English?").text
    assert chat.say("1", "Jean de la Fontaine").language == "en"
    assert chat.say("je préfère continuer avec vous comme ça").language == "fr"


def test_every_tool_describes_itself_to_a_model_and_none_takes_what_only_code_may_know():
    functions = {tool["function"]["name"]: tool["function"] for tool in tool_schemas()}
    for function in functions.values():
        assert len(function["description"]) > 50
        assert function["parameters"]["additionalProperties"] is False
        assert not {"business", "price", "consent", "code", "tokens"} & function["parameters"]["properties"].keys()
    assert functions["choose_slot"]["parameters"]["required"] == ["start"]
    assert "$ref" not in str(functions)


def test_asking_for_a_person_wins_over_whatever_follows():
    reply = Chat("tilleuls", "en").say("I want to talk to a person: my sciatica is worse, and it hurts at night")
    assert reply.hand_over


def test_thanks_for_a_read_back_gets_the_short_question():
    reply = Chat("tilleuls").say(*TO_THE_READ_BACK, "merci")
    assert (reply.expects, reply.booking, "Je récapitule" in reply.text) == ("confirmation", "", False)


def test_a_polite_request_to_cancel_is_no_mere_yes():
    assert Chat("brightside", "en").say("Please cancel my cleaning").expects == "email"


@pytest.mark.parametrize(
    ("text", "number"),
    [("j'ai des idées noires", "3114"), ("Mon bébé de 1 mois a 40 de fièvre et il est tout mou", "15")],
)
def test_a_danger_is_warned_of_without_the_encoder(text, number):
    assert f"le {number} " in Chat("tilleuls").say(text).text


@pytest.mark.parametrize(
    "text", ["cancel my appointment, alice@example.com", "I need to move my booking. My number is 01 99 00 11 22"]
)
def test_a_contact_beside_a_request_gets_its_code_at_once(text):
    assert Chat("tilleuls", "en").say(text).expects == "code"
