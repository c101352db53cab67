import pytest
from playwright.sync_api import expect

from bookings.accounts.operator import first_login_token
from tests.accounts import PASSWORD, code_for, mailed_links

pytestmark = pytest.mark.usefixtures("transactional_db")


def send(page, button, **fields):
    for name, value in fields.items():
        page.locator(f"input[name={name}]").fill(value)
    page.get_by_role("button", name=button).click()


def test_from_an_empty_installation_to_a_colleague_with_two_step_sign_in(page, live_server):
    page.goto(f"{live_server.url}/admin/welcome/{first_login_token()}/")
    send(page, "Continue", name="Ada", email="ada@example.com", password=PASSWORD, again=PASSWORD)
    expect(page.get_by_label("Country")).to_have_value("GB")
    page.get_by_label("Time zone").select_option("Europe/London")
    page.get_by_label("Clinic").check()
    send(page, "Create the business", name="Elm Clinic")
    expect(page.get_by_text("Steps done: 3 of 5")).to_be_visible()

    page.goto(f"{live_server.url}/admin/members/invite/")
    send(page, "Send the invitation", email="ben@example.com")
    send(page, "Require it")
    expect(page.get_by_text("requires two-step sign-in")).to_be_visible()

    page.goto(live_server.url + mailed_links()[0])
    send(page, "Accept the invitation", name="Ben", password=PASSWORD, again=PASSWORD)
    send(page, "Turn on", code=code_for(page.locator("code").inner_text()), current_password=PASSWORD)
    recovery_code = page.locator(".a-secret li").first.inner_text()

    page.context.clear_cookies()
    page.goto(f"{live_server.url}/admin/login/")
    page.get_by_role("link", name="Forgot your password?").click()
    send(page, "Send me a link", email="ben@example.com")
    expect(page.get_by_text("Check your e-mail")).to_be_visible()
    page.goto(live_server.url + mailed_links()[1])
    send(page, "Save and sign in", password=PASSWORD * 2, again=PASSWORD * 2)
    send(page, "Continue", code=recovery_code)
    expect(page.get_by_text("Visits today")).to_be_visible()

    page.goto(f"{live_server.url}/admin/account/tokens/")
    send(page, "Make a token", name="Phone")
    expect(page.locator("code")).to_contain_text("crk_")
    page.on("dialog", lambda question: question.accept())
    send(page, "Revoke")
    expect(page.get_by_text("Tokens in use")).to_have_count(0)
