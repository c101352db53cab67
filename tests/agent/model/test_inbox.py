import re

import pytest

from agent.conversations import transcript
from agent.models import Conversation, Retention
from bookings.tenancy import scope
from tests.model_server import completion, error
from tests.office import office_client

from .conftest import VAGUE, Chat


def page_of(chat):
    with scope(chat.business.id):
        return f"/admin/inbox/{Conversation.objects.get(public_id=chat.id).pk}/"


def listed(client, path, **query):
    return re.findall(r'<li><a href="(/admin/inbox/\d+/)"', client.get(path, query).text)


@pytest.fixture
def waiting(clinic, clock):
    chat = Chat(clinic)
    chat.say("osteopathy on thursday", "I want to talk to a person <script>")
    return chat


def test_staff_find_a_handed_over_conversation_reply_and_hand_it_back(waiting, clinic):
    client, page = office_client(clinic, "office"), page_of(waiting)

    def waits():
        home = client.get("/admin/").text
        assert ("1 customer is waiting" in home) == ('Inbox <span class="o-badge warn">1<' in home)
        return "1 customer is waiting" in home

    inbox = client.get("/admin/inbox/").text
    assert all(words in inbox for words in ("Asked for a person", "Ostéopathie", "&lt;script&gt;"))
    assert waits()

    assert "required" in client.post(page, {"text": " "}).text
    client.post(page, {"text": "Léa here."})
    last = transcript(clinic.id, waiting.id).messages[-1]
    assert (last.author, last.text, waits()) == ("staff", "Léa here.", False)
    assert client.get(f"{page}new/", {"after": last.id}).status_code == 204

    assert waiting.say("Hello Léa").reply == ""
    assert waits()
    news = client.get(f"{page}new/", {"after": last.id}).text
    assert ("Hello Léa" in news, "Léa here" in news) == (True, False)

    client.post(f"{page}hand-back/")
    assert (listed(client, "/admin/inbox/"), waits()) == ([], False)
    assert waiting.say("friday").expects == "choice"


def test_handing_back_sends_the_typed_reply_first_and_keeps_one_that_is_refused(waiting, clinic):
    client, hand_back = office_client(clinic), f"{page_of(waiting)}hand-back/"

    too_long = client.post(hand_back, {"text": "Friday suits. " * 1000})
    assert "Friday suits." in too_long.context["form"]["text"].value()
    assert listed(client, "/admin/inbox/") == [page_of(waiting)]

    client.post(hand_back, {"text": "Friday suits."})
    assert transcript(clinic.id, waiting.id).messages[-2].text == "Friday suits."
    assert listed(client, "/admin/inbox/") == []


def test_those_who_wait_come_before_those_who_were_answered(waiting, clinic):
    client, later = office_client(clinic), Chat(clinic)
    client.post(page_of(waiting), {"text": "One moment."})
    later.say("a human please")

    assert listed(client, "/admin/inbox/") == [page_of(later), page_of(waiting)]


def test_another_business_and_a_technician_cannot_read_or_answer(waiting, clinic, cleaners):
    page, before = page_of(waiting), transcript(clinic.id, waiting.id)
    stranger, technician = office_client(cleaners), office_client(clinic, "technician", technician="elise")

    for client, status in ((stranger, 404), (technician, 403)):
        responses = client.get(page), client.get(f"{page}new/"), client.post(page, {"text": "Hi"})
        assert {each.status_code for each in (*responses, client.post(f"{page}hand-back/"))} == {status}

    assert listed(stranger, "/admin/inbox/") == listed(stranger, "/admin/inbox/all/") == []
    assert transcript(clinic.id, waiting.id) == before


def test_a_transcript_shows_each_turn_s_trace_and_the_list_finds_it(model, cleaners):
    client, fine, failed, _silent = office_client(cleaners), Chat(cleaners), Chat(cleaners), Chat(cleaners)
    model.next = [completion(("choose_service", {"service": "<b>sofa"})), error(401)]
    failed.say(VAGUE)
    fine.say("home cleaning")

    page = client.get(page_of(failed)).text

    shown = ("Fell back to the rules", "2 calls", "900 sent, 40 received", "check its key", "You are the planner")
    assert all(words in page for words in (*shown, "unknown_service", "&lt;b&gt;sofa", "Service chosen."))
    assert listed(client, "/admin/inbox/all/") == [page_of(fine), page_of(failed)]
    for query in ({"q": "FRIGHTFUL\x00"}, {"only": "fallback"}, {"only": "refused"}):
        assert listed(client, "/admin/inbox/all/", **query) == [page_of(failed)]


def test_an_owner_switches_the_model_off_or_lowers_its_budget_for_their_business_alone(model, cleaners, clinic):
    client, path = office_client(cleaners), "/admin/assistant/"

    def calls(business):
        model.requests.clear()
        Chat(business).say(VAGUE)
        return len(model.requests)

    client.post(path)
    assert (calls(cleaners), calls(clinic)) == (0, 1)
    assert "less than or equal to" in client.post(path, {"enabled": "on", "daily_tokens": 10**9}).text
    client.post(path, {"enabled": "on", "daily_tokens": 500})
    assert (calls(cleaners), calls(cleaners)) == (1, 0)
    assert "940 of 500 tokens" in client.get(path).text
    assert "token budget is spent" in client.get("/admin/").text


def test_the_inbox_says_how_long_conversations_are_kept(clinic):
    with scope(clinic.id):
        Retention.objects.create(days=14)

    assert "erased after 14 days" in office_client(clinic).get("/admin/inbox/").text
