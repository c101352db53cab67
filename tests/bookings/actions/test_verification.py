from dataclasses import replace
from datetime import timedelta

import pytest

from bookings.actions.verification import check_code, find_proof, request_code
from bookings.contacts import Contact
from bookings.errors import Invalid
from bookings.models import Verification
from bookings.queries.proofs import proven_bookings
from bookings.tenancy import scope
from tests.bookings.pages.tab import Tab
from tests.cast import ALICE, CUSTOMER, STAFF, book_at


@pytest.fixture
def alice(clinic):
    return book_at(clinic, "2027-03-04 10:00", actor=STAFF)


def ask(business, contact):
    token = request_code(business_id=business.id, actor=CUSTOMER, contact=contact)
    with scope(business.id):
        return Verification.objects.get(token=token)


def answer(business, sent, code=None):
    return check_code(business_id=business.id, actor=CUSTOMER, token=sent.token, code=code or sent.code)


@pytest.mark.parametrize("contact", ["01 99 00 11 11", "ALICE@example.com"])
def test_a_code_goes_to_the_address_on_record_and_proves_its_customers(clinic, cleaners, alice, clock, contact):
    sent = ask(clinic, contact)
    assert sent.destination == ALICE.email
    assert find_proof(clinic.id, sent.token) is None
    assert answer(clinic, sent).customer_ids == {alice.contact.customer_id}
    assert find_proof(clinic.id, sent.token).contact == ALICE.email
    assert find_proof(cleaners.id, sent.token) is None
    clock.shift(timedelta(hours=2))
    assert find_proof(clinic.id, sent.token) is None


def test_a_code_lasts_ten_minutes_and_allows_five_tries(clinic, alice, clock):
    guessed, late = ask(clinic, ALICE.email), ask(clinic, ALICE.email)
    for code in [*["x"] * 5, guessed.code]:
        with pytest.raises(Invalid):
            answer(clinic, guessed, code)
    clock.shift(timedelta(minutes=10))
    with pytest.raises(Invalid):
        answer(clinic, late)


def test_nothing_is_sent_or_proved_for_a_stranger_or_after_five_codes(clinic, alice):
    assert [ask(clinic, ALICE.email).destination for _ in range(6)] == [ALICE.email] * 5 + [""]
    with pytest.raises(Invalid):
        answer(clinic, ask(clinic, "nobody@example.com"))


def test_booking_under_someones_name_and_phone_does_not_open_their_later_bookings(clinic):
    planted = book_at(clinic, "2027-03-04 09:00", contact=replace(ALICE, email="mallory@example.com"))
    book_at(clinic, "2027-03-04 10:00", contact=Contact(ALICE.name, ALICE.phone, ALICE.email))
    proof = answer(clinic, ask(clinic, "mallory@example.com"))
    with scope(clinic.id):
        assert [booking.reference for booking in proven_bookings(proof)] == [planted.reference]


def test_one_visitor_cannot_use_up_a_contact_s_codes(clinic, alice):
    for source in ["stranger"] * 8 + ["alice"]:
        request_code(business_id=clinic.id, actor=replace(CUSTOMER, source=source), contact=ALICE.email)
    with scope(clinic.id):
        sent = Verification.objects.exclude(destination="").order_by("id")
        assert [each.source for each in sent] == ["stranger"] * 5 + ["alice"]


def test_a_double_click_sends_one_code_and_asking_again_sends_another(clinic, alice):
    tab = Tab("/tilleuls/my-bookings/").fill({"contact": ALICE.email})
    form = tab.submission("identify:send")
    assert tab.send(*form).values["challenge"] == tab.send(*form).values["challenge"]
    tab.press("identify:restart").press("identify:send")
    with scope(clinic.id):
        assert Verification.objects.count() == 2
