from datetime import timedelta

from tests.cast import BRUNO, STAFF, book_at

from .tab import Tab, bookings_of, latest_code


def ask(contact):
    return Tab("/tilleuls/").follow("my-bookings").fill({"contact": contact}).press("identify:send")


def signed_in(clinic, contact="alice@example.com"):
    return ask(contact).fill({"code": latest_code(clinic)}).press("identify:check")


def test_a_code_shows_that_customers_bookings_and_nobody_elses(clinic, cleaners):
    own = book_at(clinic, "2027-03-04 14:00", actor=STAFF)
    others = [book_at(clinic, "2027-03-05 14:00", contact=BRUNO), book_at(cleaners, "2027-03-04 14:00")]

    tab = signed_in(clinic, "01 99 00 11 11")

    assert own.token in tab.response.text
    assert not any(other.reference in tab.response.text for other in others)
    tab.follow("/cancel/").press("confirm")
    assert bookings_of(clinic)[0].status == "cancelled"


def test_the_page_does_not_tell_who_is_a_customer(clinic):
    book_at(clinic, "2027-03-04 14:00")
    known, unknown = ask("alice@example.com"), ask("nobody@example.com")

    assert known.text == unknown.text
    assert len({tab.fill({"code": "1"}).press("identify:check").text for tab in (known, unknown)}) == 1


def test_asking_for_a_code_opens_nothing_until_it_is_given(clinic):
    book_at(clinic, "2027-03-04 14:00")
    tab = ask("alice@example.com")

    assert tab.open(f"{tab.values['challenge'][0]}/").status == 403


def test_the_list_closes_after_two_hours_and_offers_a_new_code(clinic, clock):
    book_at(clinic, "2027-03-04 14:00")
    tab = signed_in(clinic)
    clock.shift(timedelta(hours=2, minutes=1))

    assert "Osteopathy" not in tab.open(tab.url).text
    assert "a code is on its way" in tab.fill({"contact": "alice@example.com"}).press("identify:send").text
