"""Takes the README's screenshots from a throw-away demo. Run it with `make screenshots`; it needs Chromium."""

import re
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import Browser, expect, sync_playwright

from tests.server import Server

FOLDER = Path(__file__).parent


def board(browser: Browser, server: Server) -> None:
    page = browser.new_page(viewport={"width": 1280, "height": 720}, locale="en-US")
    page.goto(f"{server.url}/admin/")
    for field in ("Username", "Password"):
        page.fill(f"[name={field.lower()}]", re.findall(rf"{field}: +(\S+)", server.output)[0])
    page.keyboard.press("Enter")
    page.wait_for_url(f"{server.url}/admin/")
    today = datetime.now(UTC).date()
    wednesday = today + timedelta(days=9 - today.weekday())
    page.goto(f"{server.url}/admin/board/?date={wednesday}")
    page.screenshot(path=FOLDER / "board.png")


def customer_pages(browser: Browser, server: Server) -> None:
    page = browser.new_page(viewport={"width": 390, "height": 844}, locale="fr-FR")
    page.goto(f"{server.url}/tilleuls/?service=osteo")
    page.screenshot(path=FOLDER / "booking.png")

    page.goto(f"{server.url}/tilleuls/chat/")
    expect(page.locator(".message")).to_have_count(1, timeout=60_000)
    page.get_by_role("textbox").fill("je voudrais un rendez-vous d'ostéo jeudi après-midi")
    page.keyboard.press("Enter")
    page.wait_for_selector("#options .slot")
    page.screenshot(path=FOLDER / "chat.png", animations="disabled")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server, sync_playwright() as playwright:
        server.start("--demo")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
        board(browser, server)
        customer_pages(browser, server)


if __name__ == "__main__":
    main()
