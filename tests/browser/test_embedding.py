"""A business's own site is another host on loopback, and the browser blocks third-party cookies."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from bookings.models.appearance import Appearance
from bookings.tenancy import scope
from tests.bookings.pages.tab import bookings_of
from tests.browser.test_chat_page import say

pytestmark = pytest.mark.usefixtures("clock", "transactional_db")


@pytest.fixture
def own_site(live_server):
    """Its address. The application is on "localhost", which to a browser is another site."""
    bodies = {
        "/booking": f'<script src="{live_server.url}/tilleuls/embed.js" async></script>',
        "/chat": f'<script src="{live_server.url}/tilleuls/embed.js" data-page="chat" async></script>',
        "/frame": f'<iframe src="{live_server.url}/tilleuls/"></iframe>',
    }

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<!doctype html><html lang="en"><h1>Us</h1>{bodies.get(self.path, "")}'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def page(browser, chromium):
    strict = browser.browser_type.launch(
        executable_path=chromium, args=["--no-proxy-server", "--test-third-party-cookie-phaseout"]
    )
    yield strict.new_page()
    strict.close()


def allow(business, site):
    with scope(business.id):
        Appearance.objects.create(allowed_sites=site)


def test_booking_works_on_an_allowed_site(page, own_site, clinic):
    allow(clinic, own_site)
    page.goto(f"{own_site}/booking")
    frame = page.frame_locator("iframe")

    frame.get_by_role("button", name="Osteopathy").click()
    frame.locator(".best button").first.click()
    frame.get_by_label("Full name").fill("Ada King")
    frame.get_by_label("E-mail").fill("ada@example.com")
    frame.get_by_role("button", name="Confirm the booking").click()

    expect(frame.get_by_role("heading", name="Your booking is confirmed")).to_be_visible()
    assert len(bookings_of(clinic)) == 1
    assert page.frames[1].evaluate("document.cookie = 'a=1; SameSite=None; Secure', document.cookie") == ""
    page.frames[1].wait_for_function("() => Math.abs(innerHeight - document.body.offsetHeight) <= 1")


def test_the_chat_opens_on_an_allowed_site_and_resumes_after_a_reload(page, own_site, clinic):
    allow(clinic, own_site)
    page.goto(f"{own_site}/chat")
    page.get_by_role("button", name="Book by chat").click()
    say(page.frame_locator("iframe"), "osteopathy please")

    page.reload()
    page.get_by_role("button", name="Book by chat").click()

    expect(page.frame_locator("iframe").get_by_role("log")).to_contain_text("osteopathy please")


def test_any_other_site_is_refused(page, own_site, clinic, cleaners):
    allow(cleaners, own_site)

    with page.expect_console_message(lambda message: "sites that may show your pages" in message.text):
        page.goto(f"{own_site}/booking")
    expect(page.locator("iframe")).to_have_count(0)
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.goto(f"{own_site}/frame")
    expect(page.frame_locator("iframe").get_by_text("Osteopathy")).to_have_count(0)


def test_on_a_phone_an_error_in_the_frame_is_brought_into_view(page, own_site, clinic):
    allow(clinic, own_site)
    page.set_viewport_size({"width": 375, "height": 600})
    page.goto(f"{own_site}/booking")
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Osteopathy").click()
    frame.locator(".best button").first.click()
    confirm = frame.get_by_role("button", name="Confirm the booking")

    confirm.click()
    expect(frame.get_by_role("alert").first).to_be_in_viewport(ratio=1)

    page.route("**/tilleuls/**", lambda route: route.abort())
    confirm.click()
    expect(frame.locator("#unreachable")).to_be_in_viewport(ratio=1)


def test_with_no_mail_server_a_double_click_books_once_and_the_frame_gives_the_link(page, own_site, clinic, settings):
    settings.EMAIL_BACKEND = "config.mail.FolderBackend"
    allow(clinic, own_site)
    page.set_viewport_size({"width": 375, "height": 600})
    page.goto(f"{own_site}/booking")
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Osteopathy").click()
    frame.locator(".best button").first.click()
    frame.get_by_label("Full name").fill("Ada King")
    frame.get_by_label("E-mail").fill("ada@example.com")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    frame.get_by_role("button", name="Confirm the booking").dblclick()

    frame.get_by_role("button", name="Copy the link").click()
    expect(frame.get_by_role("button", name="Link copied")).to_be_visible()
    (booking,) = bookings_of(clinic)
    expect(frame.get_by_role("link", name=booking.token)).to_be_in_viewport()
    assert len(posts) == 1
