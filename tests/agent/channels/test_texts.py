from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse

from agent.channels.models import Attendance, UnsentReply
from agent.conversations import hand_back, reply_as_staff
from agent.models import Conversation, Message
from bookings.contacts import Contact
from bookings.models import Event
from bookings.outbox.jobs import run_due_jobs
from tests import cast
from tests.office import office_client

from .conftest import MOBILE, stored

TO_THE_OFFER = ("Bonjour, je voudrais un rdv d'ostéopathie jeudi matin, je m'appelle Alice Martin",)
TO_THE_READ_BACK = (*TO_THE_OFFER, "1", "1")
ALICE = Contact("Alice Martin", MOBILE, language="fr")
DOWN = (503, 20503, "Service unavailable")


def staff_says(business, text):
    conversation_id = stored(business, Conversation)[-1].public_id
    reply_as_staff(business_id=business.id, actor=cast.STAFF, conversation_id=conversation_id, text=text)


@pytest.fixture
def reminded(clinic, phone, clock):
    """The second of Alice's two visits would be the agent's other guess."""
    first, _second = (cast.book_at(clinic, f"2027-03-{day} 10:00", contact=ALICE) for day in ("04", "11"))
    phone.new_texts()
    clock.move_to(cast.at(clinic, "2027-03-03 10:00"))
    assert "1 pour confirmer, 2 pour déplacer, 3 pour annuler" in phone.new_texts()[0]
    return first


def test_a_customer_books_by_numbers_and_is_not_asked_for_theirs(clinic, cleaners, phone):
    offer = phone.text(*TO_THE_OFFER)
    assert offer.startswith("Cabinet des Tilleuls, assistant automatique")
    assert offer.count("1. Jeudi 4 mars") == 1

    read_back = phone.text("2", "1")
    assert "06 12 34 56 78" in read_back
    assert read_back.splitlines()[-2].startswith("1. Oui")
    assert stored(clinic) == []

    answer = phone.text("1")
    (booking,) = stored(clinic)
    assert booking.reference in answer
    assert (booking.contact_phone, booking.channel) == (MOBILE, "sms")
    assert stored(cleaners, Conversation) == []


def test_only_the_business_s_own_signature_is_accepted(clinic, cleaners, phone, phone_to):
    fields = {"MessageSid": "SM1", "CallSid": "CA1", "From": MOBILE, "Body": "Bonjour"}
    for route in ("message", "call", "call/1", "call/briefing/CA1", "call/recorded"):
        url = f"/hooks/tilleuls/twilio/{route}"
        assert Client().post(url, fields).status_code == 403
        assert phone_to(cleaners).post(url, **fields).status_code == 403
    assert phone.post("/hooks/nobody/twilio/message", **fields).status_code == 403
    assert phone.post("/hooks/tilleuls/twilio/message", From=MOBILE).status_code == 400
    assert stored(clinic, Conversation) == []


def test_the_webhook_only_stores_and_a_duplicate_is_ignored(clinic, phone, twilio):
    phone.send("Bonjour", sid="SM1")
    phone.send("Bonjour", sid="SM1")
    assert [message.answered for message in stored(clinic, Message)] == [False]
    assert twilio.requests == 0

    assert len(phone.new_texts()) == 1
    phone.send("Bonjour", sid="SM1")
    assert phone.new_texts() == []


def test_messages_sent_together_run_in_order_and_an_early_yes_books_nothing(clinic, phone):
    phone.text(*TO_THE_OFFER)
    for body in ("le premier", "pas d'e-mail", "ok", "1"):
        phone.send(body)

    holding, *read_backs = phone.new_texts()

    assert "e-mail" in holding
    assert ["65,00" in each for each in read_backs] == [True] * 3
    assert stored(clinic) == []
    phone.text("ok")
    assert len(stored(clinic)) == 1


def test_no_other_number_confirms(clinic, phone):
    phone.text(*TO_THE_READ_BACK)
    phone.text("3", "11", "2")
    assert stored(clinic) == []


def test_replies_outlast_an_outage_and_an_unsent_read_back_cannot_be_agreed_to(clinic, phone, twilio, clock):
    phone.text(*TO_THE_OFFER, "1")
    twilio.refusal = DOWN
    assert phone.text("1", "oui", "1") == ""
    assert stored(clinic) == []
    assert (
        "1 reply by text has not left" in office_client(clinic).get("/admin/", headers={"Accept-Language": "en"}).text
    )

    twilio.refusal = None
    clock.shift(timedelta(minutes=1))
    assert ["65,00" in each for each in phone.new_texts()] == [True] * 3
    assert stored(clinic, UnsentReply) == []
    phone.text("1")
    assert len(stored(clinic)) == 1


def test_staff_replies_reach_the_sender_in_full(clinic, phone):
    phone.text("Je veux parler à un humain")
    assert phone.text("allô ?") == ""
    long_one = " ".join(["Merci 🙂"] * 240)

    staff_says(clinic, long_one)
    hand_back(business_id=clinic.id, actor=cast.STAFF, conversation_id=stored(clinic, Conversation)[0].public_id)

    first, second, back = phone.new_texts()
    assert f"{first} {second}" == long_one
    assert "assistant" in back


def test_stop_ends_replies_and_start_brings_them_back(clinic, phone):
    phone.text("Bonjour")
    phone.send("STOP", sid="SMstop")
    staff_says(clinic, "Vous êtes là ?")
    assert phone.new_texts() == []
    assert "STOP" in office_client(clinic).get("/admin/unsent-replies/").text

    phone.send("START")
    phone.send("STOP", sid="SMstop")
    staff_says(clinic, "Bonjour")
    assert phone.new_texts() == ["Bonjour"]


def test_a_whatsapp_reply_after_24_hours_waits_for_the_customer(clinic, phone_to, twilio, clock):
    phone = phone_to(clinic, f"whatsapp:{MOBILE}")
    phone.text("Je veux parler à un humain")
    assert twilio.messages[0]["From"].startswith("whatsapp:")
    clock.shift(timedelta(hours=23))
    staff_says(clinic, "À temps")
    assert phone.new_texts() == ["À temps"]

    clock.shift(timedelta(hours=1))
    staff_says(clinic, "Trop tard")
    assert phone.new_texts() == []
    assert [each.cause for each in stored(clinic, UnsentReply)] == ["window_closed"]

    clock.shift(timedelta(days=10))
    assert phone.text("Des nouvelles ?") == "Trop tard"


def test_the_sender_s_number_opens_their_bookings_and_nobody_else_s(clinic, cleaners, phone, phone_to):
    booking = cast.book_at(clinic, "2027-03-04 10:00", contact=ALICE, notify=False)
    asking = f"Annulez mon rendez-vous {booking.reference}"

    assert "4 mars" not in phone_to(clinic, "+33687654321").text(asking)
    assert "Martin" not in phone_to(cleaners).text(asking)
    phone.new_texts()
    assert "4 mars" in phone.text(asking)
    phone.text("oui")
    assert stored(clinic)[0].status == "cancelled"


def test_1_confirms_a_reminder_and_3_still_cancels_it_after_a_read_back(clinic, phone, reminded):
    assert "confirmé" in phone.text("1", "Oui merci")
    assert [each.booking_id for each in stored(clinic, Attendance)] == [reminded.id]
    assert len(stored(clinic, Event, kind="booking.attendance_confirmed")) == 1
    assert "confirmed by SMS" in office_client(clinic).get(reverse("admin:booking", args=[reminded.reference])).text

    assert reminded.reference in phone.text("3")
    assert [each.status for each in stored(clinic)] == ["confirmed", "confirmed"]
    phone.text("1")
    assert [each.status for each in stored(clinic)] == ["cancelled", "confirmed"]


def test_2_moves_the_reminded_visit(clinic, phone, clock):
    office = office_client(clinic)
    settings = {"reminder_hours": "72", "quiet_from": "21:00", "quiet_until": "08:00", "daily_sms_cap": 10}
    assert office.post("/admin/message-settings/", settings).status_code == 302
    for day in ("11", "18"):
        cast.book_at(clinic, f"2027-03-{day} 10:00", contact=ALICE)
    run_due_jobs()
    clock.move_to(cast.at(clinic, "2027-03-08 10:00"))
    phone.new_texts()

    phone.text("2", "le 12 mars au matin", "1", "oui")

    assert [clinic.local_date(each.start_at).day for each in stored(clinic)] == [12, 18]


def test_a_yes_to_a_reminder_is_no_yes_to_an_earlier_read_back(clinic, phone, clock):
    cast.book_at(clinic, "2027-03-04 10:00", contact=ALICE)
    run_due_jobs()
    clock.move_to(cast.at(clinic, "2027-03-03 09:55"))
    assert "Oui" in phone.text("Annulez mon rendez-vous")
    clock.shift(timedelta(minutes=6))
    phone.new_texts()

    assert "confirmé" in phone.text("1")
    assert stored(clinic)[0].status == "confirmed"


def test_odd_messages_are_answered_or_ignored(clinic, phone, phone_to, clock):
    assert "texte" in phone.text("")
    assert phone.text("a\x00b " * 1000)
    for sender in ("36179", "MaBanque", ""):
        phone_to(clinic, sender).send("Bonjour")
    assert len(stored(clinic, Conversation)) == 1

    clock.shift(timedelta(hours=25))
    assert "assistant automatique" in phone.text("Bonjour")
    assert len(stored(clinic, Conversation)) == 2


def test_a_turn_that_keeps_failing_goes_to_staff(clinic, phone, clock, monkeypatch):
    monkeypatch.setattr("agent.conversations.running.run_graph", lambda *arguments: 1 / 0)
    phone.send("Bonjour")
    for _attempt in range(3):
        assert phone.new_texts() == []
        clock.shift(timedelta(minutes=1))

    assert "équipe" in phone.new_texts()[0]
    assert stored(clinic, Conversation)[0].handed_off


@pytest.mark.parametrize("prefix", ["", "whatsapp:"])
def test_a_booking_is_found_cancelled_and_put_back_by_numbers(clinic, phone_to, prefix):
    cast.book_at(clinic, "2027-03-04 10:00", contact=Contact("Alice Martin", MOBILE, language="en"), notify=False)
    phone = phone_to(clinic, prefix + MOBILE)

    assert phone.text("When is my appointment?").endswith("1. Move it\n2. Cancel it")
    assert "1. Undo the cancellation" in phone.text("2", "1")
    assert "Your booking is back" in phone.text("1", "1")
    assert [(booking.status, booking.sequence) for booking in stored(clinic)] == [("confirmed", 2)]


def test_a_clarifying_question_is_answered_by_its_number(clinic, phone):
    asked = phone.text("blorp zzzt")
    second = stored(clinic, Message)[-1].buttons[1]
    assert asked.endswith(f"2. {second['label']}".replace("’", "'"))  # An SMS has no typographic apostrophe.

    phone.text("2")
    assert (stored(clinic, Message)[-2].action, second["action"][:5]) == (second["action"], "mean:")
