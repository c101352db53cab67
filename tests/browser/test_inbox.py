import pytest
from playwright.sync_api import expect

from tests.browser.test_chat_page import say
from tests.office import sign_in

pytestmark = pytest.mark.usefixtures("clock", "transactional_db")


def test_a_conversation_goes_from_the_chat_to_the_inbox_and_back(page, browser, live_server, clinic):
    chat = browser.new_page(locale="en-GB")
    chat.goto(f"{live_server.url}/tilleuls/chat/")
    say(chat, "Osteopathy please")
    say(chat, "I want to talk to a person")

    sign_in(page, live_server, clinic, "office")
    page.goto(f"{live_server.url}/admin/")
    page.get_by_role("link", name="1 customer is waiting for a reply").click()
    page.get_by_role("link", name="Asked for a person").click()
    page.get_by_label("Your reply").fill("Léa here. How can I help?")
    page.get_by_role("button", name="Send").click()
    expect(chat.locator(".message.staff")).to_contain_text("Léa here. How can I help?")

    page.get_by_label("Your reply").fill("Half a thought")
    say(chat, "Never mind, thank you")
    expect(page.get_by_role("log")).to_contain_text("Never mind, thank you")
    expect(page.get_by_label("Your reply")).to_have_value("Half a thought")

    page.get_by_role("button", name="Hand back to the assistant").click()
    expect(page.get_by_text("Nobody is waiting.")).to_be_visible()
    expect(chat.get_by_role("log")).to_contain_text("This is the automated assistant again")
    say(chat, "Thursday afternoon")
    expect(chat.locator("#options .slot")).to_have_count(3)
