"""The main job, against a real `creneau up --demo`, with its web server, worker and beat."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.customer_tour import fill, step
from tests.browser.test_chat_page import say, settle
from tests.server import Server, wait_until

pytestmark = pytest.mark.system

REFERENCE = re.compile(r"/booking/(\w+)/")


def book_on_the_page(page, server):
    page.goto(f"{server.url}/tilleuls/?service=osteo")
    page.locator('main [value^="slot:"]:visible').last.click()
    page.wait_for_selector(step("details"), state="attached")
    fill(page, {"customer.name": "Ada King", "customer.email": "ada@example.com"})
    page.get_by_role("button", name="Confirm the booking").click()
    expect(page.get_by_role("heading", name="Your booking is confirmed")).to_be_visible()
    return REFERENCE.search(page.url)[1]


def book_in_the_chat(page, server):
    page.goto(f"{server.url}/tilleuls/chat/")
    say(page, "je voudrais un rendez-vous d'ostéo jeudi après-midi")
    page.locator("#options .slot").first.click()
    for reply in ("Léa Roy", "01 99 00 11 22", "lea@example.com"):
        say(page, reply)
    expect(page.locator(".message").last).to_contain_text(
        re.compile(r"Ostéopathie.*jeudi.*65,00.*Léa Roy", re.S | re.I)
    )
    page.locator("#options button").first.click()
    settle(page)
    return REFERENCE.search(page.locator('a[href*="/booking/"]').last.get_attribute("href"))[1]


def test_a_booking_from_the_page_or_the_chat_reaches_the_office_with_its_recap_and_audit_entry(page, tmp_path):
    with Server(tmp_path / "home") as server:
        server.migrated().start("--demo")
        made = {"ada@example.com": book_on_the_page(page, server), "lea@example.com": book_in_the_chat(page, server)}

        page.goto(f"{server.url}/admin/")
        login = {name.lower(): re.search(rf"{name}: +(\S+)", server.output)[1] for name in ("Username", "Password")}
        fill(page, login)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{server.url}/admin/")
        with server.connect() as database:
            (clinic,) = database.execute("SELECT id FROM bookings_business WHERE slug = 'tilleuls'").fetchone()

        for address, reference in made.items():
            (recap,) = wait_until(lambda address=address: [mail for mail in server.mail() if address in mail["To"]])
            assert reference in recap.get_body(["plain"]).get_content()
            assert "text/calendar" in [part.get_content_type() for part in recap.walk()]

            def office_shows_it(address=address, reference=reference):
                page.goto(f"{server.url}/admin/booking/{reference}/view/?_business={clinic}")
                return all(text in page.inner_text("body") for text in (address, "Booking made", "written to a folder"))

            wait_until(office_shows_it)
