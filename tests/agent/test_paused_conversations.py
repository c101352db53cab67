"""Conversations that release 0.1.0 left paused carry on. Never edit paused_conversations.jsonl.

Each row holds what was said to that release at `cast.NOW`, and the checkpoint that it stored. Alice had booked
osteopathy for 11 March at 10:00.
"""

import json
from pathlib import Path

import pytest
from django.db import connection

from agent.conversations import start_conversation, take_turn
from agent.models import Conversation
from bookings.models import Booking, Verification, WaitlistEntry
from bookings.tenancy import scope
from tests import cast

ROWS = Path(__file__).with_name("paused_conversations.jsonl").read_text("utf-8").splitlines()
PAUSED = {row["name"]: row for row in map(json.loads, ROWS)}

ALICES = ("03-11 10:00", "confirmed")
CONTACT = ["Ada King", "01 99 00 33 33", "ada@example.com"]
FIRST_BUTTON = None
ENDINGS = {
    "mid_service": (
        ["standard", "no", "12 Marigold Way, 78704", FIRST_BUTTON, *CONTACT[:1], "512 555 0133", *CONTACT[2:], "yes"],
        [("03-04 08:00", "confirmed")],
    ),
    # The prescription was mentioned before the service was known, and is not asked for.
    "earlier_words": ([FIRST_BUTTON, FIRST_BUTTON, *CONTACT, "oui"], [("03-04 08:30", "confirmed"), ALICES]),
    "choice": (["2", "oui"], [("03-04 15:30", "confirmed"), ALICES]),
    "held_slot": ([*CONTACT, "yes"], [("03-04 15:00", "confirmed"), ALICES]),
    "code": ([PAUSED["code"]["verification"]["code"], "yes"], [("03-11 10:00", "cancelled")]),
    "booking_read_back": (["yes"], [("03-04 14:00", "confirmed")]),
    "series_read_back": (["yes"], sorted([ALICES, *((f"03-{day} 15:00", "confirmed") for day in ("04", "11", "18"))])),
    "waitlist_read_back": (["yes"], [ALICES]),
    "move_read_back": (["oui"], [("03-05 15:00", "confirmed")]),
    "cancel_read_back": (["yes"], [("03-11 10:00", "cancelled")]),
}


def resume(paused, businesses):
    business, alices = (
        businesses[paused["business"]],
        cast.book_at(businesses["tilleuls"], "2027-03-11 10:00", cast.OSTEO),
    )
    conversation_id = start_conversation(business, language=paused["language"]).id
    with scope(business.id), connection.cursor() as cursor:
        conversation = Conversation.objects.get(public_id=conversation_id)
        row = {**paused["checkpoint"], "thread_id": conversation.thread_id}
        stored = json.dumps(row).replace(paused["reference"], alices.reference)
        columns = ", ".join(row.keys() - {"business_id"})  # PostgreSQL works that one out from the thread.
        source = f"SELECT {columns} FROM jsonb_populate_record(NULL::checkpoints, %s)"
        cursor.execute(f"INSERT INTO checkpoints ({columns}) {source}", [stored])
        Conversation.objects.filter(pk=conversation.pk).update(checkpoint_id=row["checkpoint_id"])
        if paused["verification"]:
            Verification.objects.create(destination=cast.ALICE.email, **paused["verification"])
    return business, conversation_id


def assert_ended(name, business):
    with scope(business.id):
        stored = Booking.objects.order_by("start_at").values_list("start_at", "status")
        assert [(f"{start.astimezone(business.zone):%m-%d %H:%M}", status) for start, status in stored] == ENDINGS[
            name
        ][1]
        assert WaitlistEntry.objects.count() == (name == "waitlist_read_back")


@pytest.mark.parametrize("name", PAUSED)
def test_it_carries_on_to_its_end(businesses, clock, name):
    business, conversation_id = resume(PAUSED[name], businesses)
    actions = PAUSED[name]["actions"]

    for text in ENDINGS[name][0]:
        turn = take_turn(business.id, conversation_id, text=text or "", action="" if text else actions[0])
        actions = [each.action for each in turn.options]

    assert_ended(name, business)


@pytest.mark.parametrize("name", [name for name in PAUSED if name.endswith("read_back")])
def test_the_button_under_its_read_back_still_confirms(businesses, clock, name):
    business, conversation_id = resume(PAUSED[name], businesses)

    take_turn(business.id, conversation_id, action=PAUSED[name]["actions"][0])

    assert_ended(name, business)
