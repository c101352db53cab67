"""The conversation routes, and what a turn stores."""

import json
from datetime import timedelta
from uuid import UUID

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from agent.conversations import answer, hand_back, receive, reply_as_staff, turns
from agent.conversations.checkpoints import DjangoSaver
from agent.models import Conversation, Message, Retention
from bookings.errors import Forbidden
from bookings.models import Booking, Event
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope
from tests import cast
from tests.agent.chatting import TO_THE_READ_BACK, WebChat

pytestmark = pytest.mark.usefixtures("clock")


def rows(business, model, **filters):
    with scope(business.id):
        return list(model.objects.filter(**filters))


def checkpoints(business=None):
    with scope(business.id if business else 0), connection.cursor() as cursor:
        cursor.execute("SELECT business_id, length(checkpoint::text) FROM checkpoints")
        return cursor.fetchall()


def test_the_greeting_says_that_it_is_automated(clinic):
    assert "assistant automatique" in WebChat(clinic).started["reply"]
    assert "automated assistant" in WebChat(clinic, language="en").started["reply"]


def test_a_page_can_resume_from_the_transcript(clinic):
    chat = WebChat(clinic)
    turn = chat.say("ostéo jeudi après-midi")
    assert (turn["expects"], turn["options"][0]["start"]) == ("choice", "2027-03-04T14:00:00+01:00")
    assert chat.read()["turn"] == turn
    chat.post(action=turn["options"][0]["action"])
    later = chat.read(after=turn["message_id"])["results"]
    assert [message["from"] for message in later] == ["customer", "agent"]
    assert later[0]["text"] == turn["options"][0]["label"]


def test_a_retry_with_the_same_client_id_gets_the_same_turn(clinic):
    chat = WebChat(clinic)
    chat.say(*TO_THE_READ_BACK)
    first, again = (chat.post(text="oui", client_id="a").json() for _ in range(2))
    assert first == again
    assert [booking.reference for booking in rows(clinic, Booking)] == [first["booking"]["reference"]]
    assert chat.post(text="non", client_id="a").json()["code"] == "idempotency_mismatch"


@pytest.mark.parametrize(
    "body",
    [{"text": "a\x00b"}, {"text": "x" * 2001}, {}, {"text": " "}, {"text": "\x07"}, {"text": "a", "action": "b"}],
)
def test_a_bad_message_is_refused_and_the_next_works(clinic, body):
    chat = WebChat(clinic)
    assert chat.post(**body).json()["code"] == "invalid"
    assert chat.say("ostéo jeudi")["expects"] == "choice"


def test_a_token_opens_its_own_conversation_only(clinic, cleaners):
    mine, other, foreign = WebChat(clinic), WebChat(clinic), WebChat(cleaners)
    statuses = [
        Client().get(mine.path, headers=headers).status_code for headers in (other.headers, foreign.headers, {})
    ]
    assert statuses == [404, 401, 401]


def test_a_choice_and_an_ok_sent_together_book_nothing(clinic):
    chat = WebChat(clinic)
    chat.say("ostéo jeudi, je m'appelle Léa Roy, 01 99 00 11 22, lea@example.com")
    conversation = UUID(chat.started["id"])
    received = [receive(clinic.id, conversation, text=text) for text in ("Le premier", "ok")]
    assert [answer(clinic.id, conversation, each).expects for each in received] == ["confirmation"] * 2
    assert not rows(clinic, Booking)
    (refusal,) = rows(clinic, Event, kind="conversation.refused")
    assert refusal.data == {"tool": "agree", "reason": "too_early", "route": "rules"}
    assert chat.say("ok")["booking"]


def test_a_busy_conversation_gets_a_409_and_the_retry_keeps_its_place(clinic, clock, monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", timedelta())
    chat = WebChat(clinic)
    chat.say(TO_THE_READ_BACK[0])
    with scope(clinic.id):
        Conversation.objects.update(lease_ends_at=cast.NOW + timedelta(minutes=1))
    busy = chat.post(text="ok")
    assert (busy.status_code, busy.json()["code"], busy["Retry-After"]) == (409, "conversation_busy", "1")
    clock.shift(61)
    assert chat.say("15h", "ok")["booking"] is None
    assert len(rows(clinic, Message, text="ok")) == 1


def die_before_the_reply(chat, text):
    def die(*arguments, **options):
        raise ConnectionError

    turns.turn_finished.connect(die)
    try:
        assert chat.post(text=text, client_id="last").status_code >= 500
    finally:
        turns.turn_finished.disconnect(die)


@pytest.mark.parametrize("retry", [{"text": "oui", "client_id": "last"}, {"text": "allô ?"}])
def test_a_death_after_the_booking_books_once_and_still_tells_the_customer(clinic, mailoutbox, retry):
    chat = WebChat(clinic)
    chat.say(*TO_THE_READ_BACK)
    die_before_the_reply(chat, "oui")
    turn = chat.post(**retry).json()
    (booking,) = rows(clinic, Booking)
    assert booking.reference == turn["booking"]["reference"]
    assert booking.reference in turn["reply"]
    run_due_jobs()
    assert len(mailoutbox) == 1


def test_a_read_back_that_was_never_sent_cannot_be_agreed_to(clinic):
    chat = WebChat(clinic)
    chat.say(TO_THE_READ_BACK[0])
    die_before_the_reply(chat, "15h")
    assert chat.say("oui")["expects"] == "confirmation"
    assert not rows(clinic, Booking)


def test_the_agent_is_silent_with_staff_until_they_hand_back(clinic):
    chat = WebChat(clinic)
    staff = {"business_id": clinic.id, "actor": cast.STAFF, "conversation_id": UUID(chat.started["id"])}
    assert chat.say(*TO_THE_READ_BACK, "je veux parler à quelqu'un")["handed_off"] is True
    (handed_off,) = rows(clinic, Event, kind="conversation.handed_off")
    assert handed_off.data == {"reason": "asked", "reference": str(rows(clinic, Conversation)[0].public_id)}
    assert (chat.say("oui")["reply"], rows(clinic, Booking)) == ("", [])
    assert "le 15" in chat.say("je n'arrive plus à respirer")["reply"]
    with pytest.raises(Forbidden):
        reply_as_staff(**staff | {"actor": cast.CUSTOMER}, text="Bonjour")
    reply_as_staff(**staff, text="Bonjour, ici l'accueil")
    assert chat.read()["results"][-1]["from"] == "staff"
    hand_back(**staff)
    assert chat.say("oui")["expects"] == "confirmation"
    assert chat.say("oui")["booking"]


def test_a_yes_after_a_staff_message_is_not_a_yes_to_the_read_back(clinic):
    chat = WebChat(clinic)
    staff = {"business_id": clinic.id, "actor": cast.STAFF, "conversation_id": UUID(chat.started["id"])}
    chat.say(*TO_THE_READ_BACK)
    reply_as_staff(**staff, text="Êtes-vous déjà venue ?")
    hand_back(**staff)
    assert chat.say("oui")["booking"] is None


def test_a_very_long_conversation_goes_to_a_person_and_then_closes(clinic, monkeypatch):
    monkeypatch.setattr(turns, "MOST_MESSAGES", 2)
    chat = WebChat(clinic)
    assert [chat.say(text)["handed_off"] for text in ("ostéo", "jeudi", "1", "2")] == [False, True, True, True]
    assert chat.post(text="encore").status_code == 413


def test_a_turn_costs_the_same_queries_and_one_small_checkpoint_however_long_the_conversation(clinic):
    chat, counts = WebChat(clinic), []
    for day in ["ostéo lundi", *["jeudi", "mardi"] * 6]:
        with CaptureQueriesContext(connection) as queries:
            chat.say(day)
        counts.append(sum("SAVEPOINT" not in query["sql"] for query in queries))
    assert len(set(counts[1:])) == 1
    assert counts[-1] <= 35
    ((_, size),) = checkpoints(clinic)
    assert size < 4000


def test_checkpoints_are_walled_in_even_after_setup_runs_again(clinic, cleaners):
    WebChat(clinic).say("ostéo")
    DjangoSaver().setup()
    assert [business_id for business_id, _ in checkpoints(clinic)] == [clinic.id]
    assert checkpoints(cleaners) == checkpoints() == []


def test_an_idle_conversation_is_removed_and_its_booking_stays(clinic, cleaners, clock):
    with scope(clinic.id):
        Retention.objects.create(days=30)
    WebChat(clinic).say(*TO_THE_READ_BACK, "oui")
    WebChat(cleaners).say("sofa")
    clock.shift(timedelta(days=29))
    run_due_jobs(only="conversation_expiry")
    assert len(checkpoints(clinic)) == 1
    clock.shift(timedelta(days=2))
    run_due_jobs(only="conversation_expiry")
    assert (checkpoints(clinic), rows(clinic, Message), rows(clinic, Conversation)) == ([], [], [])
    assert (len(rows(clinic, Booking)), len(checkpoints(cleaners))) == (1, 1)


def test_events_hold_nothing_that_the_customer_wrote(clinic):
    WebChat(clinic).say(*TO_THE_READ_BACK, "oui", "Léa veut parler à quelqu'un", "lea@example.com")
    written = json.dumps([event.data for event in rows(clinic, Event)], ensure_ascii=False)
    assert not any(value in written for value in ("Léa", "lea@", "199001122"))
