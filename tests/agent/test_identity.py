"""Which bookings a conversation can reach, on PostgreSQL."""

from datetime import timedelta

import pytest

from agent.conversations import start_conversation, take_turn
from bookings.actions.reschedule import reschedule
from bookings.actors import Channel
from bookings.contacts import Contact
from bookings.models import Event, Verification
from bookings.orders import Move
from bookings.queries.bookings import get_booking
from bookings.tenancy import scope
from tests import cast
from tests.agent.chatting import TO_THE_READ_BACK, WebChat

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def booking(clinic):
    return cast.book_at(clinic, "2027-03-04 15:00")


def latest_code(business):
    with scope(business.id):
        return Verification.objects.latest("id").code


def verified(business, opening, contact=cast.ALICE.email):
    chat = WebChat(business, language="en")
    assert chat.say(opening, contact)["expects"] == "code"
    return chat, chat.say(latest_code(business))


def test_a_code_opens_a_booking_to_cancel_behind_a_read_back(clinic, booking):
    chat, turn = verified(clinic, "I need to cancel my appointment")
    assert (turn["expects"], get_booking(clinic.id, booking.reference).status) == ("confirmation", "confirmed")
    assert chat.say("yes, keep it")["booking"] is None
    assert chat.say("cancel my appointment", "yes cancel it")["booking"]["status"] == "cancelled"


def test_a_private_link_opens_its_own_booking_only(clinic, booking):
    other = cast.book_at(clinic, "2027-03-05 15:00")
    chat = WebChat(clinic, language="en")
    link = f"https://book.example.com/tilleuls/booking/{booking.reference}/{booking.token}/"
    turn = chat.say(f"please move my thursday appointment to monday at 10am {link}", "yes", "yes")
    assert (turn["booking"]["reference"], turn["booking"]["start"]) == (booking.reference, "2027-03-08T10:00:00+01:00")
    assert other.reference not in chat.say("when is my next appointment?")["reply"]


def test_a_reference_a_name_or_another_businesss_token_opens_nothing(clinic, cleaners, booking):
    foreign = cast.book_at(cleaners, "2027-03-04 14:00")
    chat = WebChat(clinic, language="en")
    turns = [chat.say(f"cancel booking {booking.reference}, I'm Alice Martin"), chat.say(foreign.token)]
    turns.append(chat.post(action=f"booking:{booking.reference}").json())
    assert [turn["expects"] for turn in turns] == ["email"] * 3
    assert not any("Thursday" in turn["reply"] for turn in turns)


def test_the_replies_are_the_same_whether_or_not_the_customer_exists(clinic, booking):
    def replies(contact):
        chat = WebChat(clinic)
        turns = [chat.say(text) for text in ("annuler mon rdv", contact, "000 000 ", "un nouveau code svp")]
        return [(turn["reply"], turn["expects"], turn["options"]) for turn in turns]

    assert replies(cast.ALICE.email) == replies("nobody@example.com")
    assert replies(cast.ALICE.phone) == replies("01 99 00 11 11")


def test_a_code_is_spent_after_five_tries_or_ten_minutes(clinic, booking, clock):
    chat = WebChat(clinic, language="en")
    chat.say("cancel my appointment", cast.ALICE.email)
    code = latest_code(clinic)
    assert chat.say(*[f"{(int(code) + 1) % 10**6:06}"] * 5, code)["expects"] == "code"
    chat.say("send a new code")
    clock.shift(timedelta(minutes=11))
    assert chat.say(latest_code(clinic))["expects"] == "code"


def test_of_several_bookings_the_customer_says_which(clinic, booking):
    later = cast.book_at(clinic, "2027-03-09 10:00")
    cast.book_at(clinic, "2027-03-10 10:00", contact=cast.BRUNO)
    chat, turn = verified(clinic, "cancel my booking")
    assert (turn["expects"], len(turn["options"])) == ("choice", 2)
    assert chat.say("the tuesday one", "yes")["booking"]["reference"] == later.reference


def test_a_booking_moved_since_the_read_back_is_read_back_again(clinic, booking):
    chat, _ = verified(clinic, "cancel my appointment")
    start = cast.at(clinic, "2027-03-05 10:00")
    reschedule(business_id=clinic.id, actor=cast.STAFF, move=Move(booking.reference), start=start)
    turn = chat.say("yes")
    assert (turn["expects"], turn["booking"], "Friday 5 March" in turn["reply"]) == ("confirmation", None, True)


def test_within_the_cut_off_a_move_is_refused_and_a_cancellation_is_late(clinic):
    cast.book_at(clinic, "2027-03-01 15:00")
    chat, turn = verified(clinic, "I'd like to reschedule")
    assert "24 hours" in turn["reply"]
    assert "late cancellation" in chat.say("then cancel it")["reply"]
    assert chat.say("yes")["booking"]["late"] is True


def test_the_recap_is_sent_again_a_few_times_at_most(clinic):
    chat = WebChat(clinic)
    chat.say(*TO_THE_READ_BACK, "oui", *["renvoyez-moi la confirmation"] * 4)
    with scope(clinic.id):
        events = list(Event.objects.filter(kind="booking.recap_requested"))
    assert [(event.data["sequence"], event.data["notify"]) for event in events] == [(0, True)] * 3


def test_same_as_last_time_takes_the_service_address_and_technician(cleaners, clock):
    customer = Contact("Dana Whitfield", "+15125550142", "dana@example.com")
    first = cast.book_at(cleaners, "2027-03-02 10:00", contact=customer)
    clock.shift(timedelta(days=7))
    chat, turn = verified(cleaners, "same as last time, on friday morning", customer.email)
    assert turn["expects"] == "choice"
    assert chat.say("the first")["expects"] == "phone"  # She proved her e-mail address, and not that number.
    again = chat.say(customer.phone, "yes")["booking"]
    assert (again["answers"], again["technician"]) == ({"seats": 3}, first.technician)
    assert (again["address"]["line"], again["customer"]["name"]) == ("12 Marigold Way", "Dana Whitfield")


def test_a_service_for_existing_customers_needs_a_code(businesses):
    open_to_all = cast.workshop()
    cast.book_at(open_to_all, "2027-03-02 10:00")
    business = cast.workshop(service={"audience": "existing_customers"})
    chat, turn = verified(business, "a visit on friday at 10am")
    assert turn["expects"] == "choice"
    assert chat.say("yes", cast.ALICE.phone, "yes")["booking"]["customer"]["name"] == "Alice Martin"


@pytest.mark.parametrize(("channel", "expects"), [(Channel.SMS, "confirmation"), (Channel.CALL, "email")])
def test_a_senders_number_is_proof_by_sms_and_not_on_a_call(clinic, booking, channel, expects):
    started = start_conversation(clinic, channel=channel, sender=cast.ALICE.phone)
    assert take_turn(clinic.id, started.id, text="annuler mon rdv").expects == expects
