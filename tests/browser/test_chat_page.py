import pytest
from playwright.sync_api import expect

from tests.bookings.pages.tab import bookings_of
from tests.browser.test_booking_page import serious_findings, weight

pytestmark = pytest.mark.usefixtures("clock", "transactional_db")


def settle(chat):
    expect(chat.locator(".message").first).to_be_visible()
    expect(chat.locator("#typing")).to_be_hidden()


def say(chat, text):
    settle(chat)
    chat.get_by_label("Your message").fill(text)
    chat.get_by_role("button", name="Send").click()
    settle(chat)


def test_a_customer_books_by_chat_across_a_reload(page, live_server, clinic):
    page.goto(f"{live_server.url}/tilleuls/chat/")
    expect(page.get_by_role("heading", name="Automated assistant")).to_be_visible()
    say(page, "I would like to see the osteopath on Thursday afternoon")
    expect(page.locator("#options .slot")).to_have_count(3)
    assert serious_findings(page) == []
    assert weight(page) < 150_000
    page.locator("#options .slot").first.click()
    say(page, "Ada King")
    expect(page.get_by_label("Your message")).to_have_attribute("type", "tel")
    say(page, "01 99 00 33 33")
    say(page, "ada@example.com")
    transcript = page.locator(".message").all_text_contents()

    page.reload()
    expect(page.locator(".message")).to_have_text(transcript)
    assert bookings_of(clinic) == []
    page.locator("#options button").first.click()
    settle(page)

    [booking] = bookings_of(clinic)
    expect(page.get_by_role("log")).to_contain_text(booking.reference)
    assert page.context.cookies() == []


def test_a_message_whose_reply_was_lost_is_said_once_and_stays_text(page, live_server, clinic):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.goto(f"{live_server.url}/tilleuls/chat/")
    settle(page)
    page.route("**/messages", lose_the_reply, times=1)

    say(page, "<img src=x> osteopathy")
    page.reload()

    expect(page.locator(".message")).to_have_count(3)
    expect(page.locator(".message.customer")).to_contain_text("<img src=x> osteopathy")
    page.get_by_role("button", name="Start afresh").click()
    expect(page.locator(".message")).to_have_count(1)
