"""New visits, with the local reader. Today is Monday 1 March 2027."""

from decimal import Decimal

import pytest

from bookings.actors import Channel
from bookings.orders import Order, Terms
from tests import cast
from tests.agent.chatting import TO_THE_READ_BACK, Chat

pytestmark = pytest.mark.usefixtures("clock")

DETAILS = ("Ana Diaz", "01 99 00 11 22", "no")


def occupy(chat, *local_times):
    for local_time in local_times:
        start = cast.at(chat.repository.business, local_time)
        chat.repository.book(cast.CUSTOMER, Order("visit"), start, cast.BRUNO, Terms(), local_time)


def test_a_choice_is_not_mistaken_for_a_time_nor_a_time_for_a_choice():
    chat = Chat("tilleuls", "en")
    chat.say("osteopathy thursday morning")
    second = chat.offered[1]
    assert second[-5:] in chat.say("Not 1, I prefer 2").text
    chat = Chat("tilleuls", "en")
    chat.say("osteopathy thursday morning", "can you do 3 pm?")
    assert chat.offered == ["Thu 04 15:00"]


@pytest.mark.parametrize(
    ("messages", "first", "says"),
    [
        (["a visit on march 3"], "Thu 04 09:00", "Nothing fits on Wednesday 3 March"),
        (["a visit on wednesday"], "Wed 10 09:00", "looked further ahead"),
        (["a visit", "yesterday"], "Mon 01 09:00", "That date has passed"),
        (["a visit on thursday at 9:10"], "Thu 04 09:00", "09:10 is not available"),
        (["a visit thursday evening"], "Thu 04 09:00", "Nothing is free at those"),
        (["a visit on march 3", "not thursday or friday"], "Sat 06 09:00", "Saturday 6 March"),
        (["a visit on thursday", "friday at 9"], "Fri 05 09:00", "Does that suit you?"),
    ],
)
def test_the_search_widens_in_the_same_turn_and_says_so(messages, first, says):
    chat = Chat(cast.workshop_data(hours=["09:00-11:00"]), "en")
    occupy(chat, "2027-03-03 09:00", "2027-03-03 10:00")
    reply = chat.say(*messages)
    assert says in reply.text
    assert reply.expects == "choice"
    assert chat.offered[0] == first


def test_later_earlier_and_none_of_these_bring_other_times():
    chat = Chat("tilleuls", "en")
    chat.say("osteopathy on thursday")
    first = chat.offered
    chat.say("anything later?")
    later = chat.offered
    assert min(later) > max(first)
    chat.say("none of those work")
    assert not {*chat.offered} & {*first, *later}
    chat.say("earlier please")
    assert max(chat.offered) < min(later)


def test_a_chosen_slot_is_held_against_others_and_released_on_giving_up():
    chat = Chat("tilleuls")
    other = Chat(chat.repository)
    chat.say(*TO_THE_READ_BACK)
    other.say("ostéo jeudi 15h")
    assert "Thu 04 15:00" not in other.offered
    chat.say("laissez tomber")
    other.say("jeudi 15h")
    assert other.offered == ["Thu 04 15:00"]


def test_what_was_said_before_the_service_was_known_is_not_asked_again():
    chat = Chat("tilleuls")
    assert chat.say("kiné jeudi matin, j'ai une ordonnance").expects == "service"
    assert chat.say("c'est la première fois").expects == "choice"


def test_the_whole_booking_can_be_made_with_buttons():
    chat = Chat("brightside", "en")
    chat.say("hi")
    chat.press("service:home")
    chat.say("1000")
    chat.press(1)
    chat.press(0)
    chat.say("5 Oak St 78701")
    chat.press(0)
    chat.press(0)
    chat.say("Ana Diaz", "512 555 0101")
    chat.press(0)
    chat.press(0)
    assert [record.answers for record in chat.booked] == [{"area": 1000, "depth": "deep", "extras": ["fridge"]}]


@pytest.mark.parametrize("action", ["slot:2027-03-04T10:15", "answer:x:y", "booking:X", "confirm:0", "skip", "?", ":"])
def test_a_made_up_button_changes_nothing(action):
    chat = Chat("tilleuls")
    chat.say(*TO_THE_READ_BACK)
    assert "15h00" in chat.press(action).text
    assert not chat.booked


def test_a_price_comes_with_its_lines():
    reply = Chat("brightside", "en").say("how much is a deep clean of 1000 sq ft with the oven at 5 Oak St 78758?")
    for line in ("$213.47", "Home cleaning: $55.00", "1,000 square feet: $80.00", "Oven: $25.00", "Travel: $6.22"):
        assert line in reply.text


def test_an_incomplete_price_is_given_as_a_starting_price():
    assert "starts at $63.00" in Chat("brightside", "en").say("how much for a sofa?").text


def test_an_answer_out_of_range_is_asked_again_with_its_bounds():
    reply = Chat("brightside", "en").say("sofa", "30")
    assert (reply.expects, "1 to 12" in reply.text) == ("answer:seats", True)


@pytest.mark.parametrize(
    "answer",
    [
        "non",
        "pas encore",
        "mon médecin doit me la faire",
        "j'ai rendez-vous chez le médecin demain",
        "j'ai une radio",
        "mon médecin va me faire une ordonnance",
    ],
)
def test_a_prerequisite_that_is_not_plainly_met_stops_the_booking(answer):
    chat = Chat("tilleuls")
    chat.say("bilan kiné jeudi", answer)
    assert not chat.offered
    assert chat.say("ah si, j'ai une ordonnance").expects == "choice"


def test_an_early_ok_does_not_answer_a_prerequisite():
    chat = Chat("tilleuls")
    chat.say("bilan kiné jeudi")
    assert chat.say("ok", in_turn=False).expects == "answer:ordonnance"


def test_a_series_names_its_clashing_date_before_the_yes():
    chat = Chat(cast.workshop_data(discounts={"weekly": "10"}), "en")
    occupy(chat, "2027-03-09 10:00")
    reply = chat.say("a visit every tuesday at 10am, 3 visits", "yes", *DETAILS)
    assert "Tuesday 9 March is not free at that time: Tuesday 9 March at 09:00 instead" in reply.text
    assert "€45.00 a visit" in reply.text
    chat.say("yes")
    days = [(record.start.day, record.start.hour + 1) for record in chat.booked if record.series]
    assert days == [(2, 10), (9, 9), (16, 10)]


def test_a_clashing_date_can_be_skipped_and_the_count_changed():
    chat = Chat(cast.workshop_data(), "en")
    occupy(chat, "2027-03-09 10:00")
    reply = chat.say("a visit every tuesday at 10am", "yes", *DETAILS, "just 4 visits", "skip that one")
    assert "Tuesday 9 March is not free: no visit" in reply.text
    chat.say("yes")
    assert [record.start.day for record in chat.booked if record.series] == [2, 16, 23]


def test_twice_a_week_asks_for_the_days():
    chat = Chat("tilleuls")
    assert "Quels jours" in chat.say("4 séances de suivi, deux fois par semaine, à 10h").text
    chat.say("lundi et jeudi", "le premier", *DETAILS, "oui")
    assert [record.start.day for record in chat.booked] == [1, 4, 8, 11]


def test_the_waitlist_is_offered_when_nothing_fits_and_needs_a_yes():
    chat = Chat(cast.workshop_data(hours=["09:00-10:00"], policy={"horizon_days": 1}), "en")
    occupy(chat, "2027-03-01 09:00", "2027-03-02 09:00")
    assert "waitlist" in chat.say("a visit tomorrow morning").text
    assert chat.say("yes", *DETAILS).expects == "confirmation"
    assert not chat.repository.waitlist
    chat.say("yes")
    ((order, wish, contact),) = chat.repository.waitlist.values()
    assert (order.service, wish.last_day.day, contact.name) == ("visit", 2, "Ana Diaz")


def test_the_reason_for_the_visit_is_kept():
    chat = Chat("tilleuls")
    chat.say("j'ai mal au dos depuis lundi, un ostéo demain ?", "1", *DETAILS, "oui")
    assert [(record.notes, record.start.day) for record in chat.booked] == [("j'ai mal au dos depuis lundi", 2)]


def test_a_second_booking_keeps_the_contact_but_not_the_name_if_it_is_for_someone_else():
    chat = Chat("tilleuls")
    chat.say(*TO_THE_READ_BACK, "oui", "et un suivi kiné pour mon fils mardi", "le premier", "Tom Roy", "oui")
    assert [(record.contact.name, record.contact.phone) for record in chat.booked] == [
        ("Léa Roy", "+33199001122"),
        ("Tom Roy", "+33199001122"),
    ]


def test_a_person_who_lacks_the_skill_is_replaced_only_by_the_customers_choice():
    chat = Chat("brightside", "en")
    assert "Priya does not offer this service" in chat.say("sofa cleaning with Priya").text
    assert chat.say("Diego then").expects == "answer:seats"


def test_a_customer_named_like_a_technician_has_not_asked_for_her():
    chat = Chat("tilleuls")
    chat.say("suivi kiné mercredi, je m'appelle Claire Dupont", "1", "01 99 00 11 22", "non", "oui")
    assert [(record.technician, record.contact.name) for record in chat.booked] == [("karim", "Claire Dupont")]


def test_a_crew_and_an_arrival_window_are_told():
    chat = Chat("hair.toml", "en")
    assert "arriving between" in chat.say("barber tuesday, 10 Rachel Street H2J 1A1").text
    chat.say("actually I need wedding hair for 3 people on saturday", "1", "Ana Diaz", "514 555 0101", "no", "yes")
    assert all(name in chat.reply.text for name in ("Rose Tremblay", "Félix Gagnon"))
    assert [record.price for record in chat.booked] == [Decimal(270)]


def test_a_customer_without_a_phone_gives_an_email_address_instead():
    chat = Chat("tilleuls", "en")
    assert chat.say("osteopathy thursday", "1", "Bill Price", "I don't have one").expects == "email"
    chat.say("bill@example.com", "yes")
    assert [(record.contact.name, record.contact.email) for record in chat.booked] == [
        ("Bill Price", "bill@example.com")
    ]


@pytest.mark.parametrize(("sender", "expects"), [("+33612345678", "confirmation"), ("+33199001122", "phone")])
def test_only_a_caller_on_a_landline_is_asked_for_a_number(sender, expects):
    chat = Chat("tilleuls", channel=Channel.CALL, sender=sender)
    assert chat.say("ostéo jeudi", "le premier", "Léa Roy").expects == expects
