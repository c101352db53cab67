from datetime import timedelta

import pytest
from django.core import mail
from django.test import Client

from bookings.models import Event
from bookings.tenancy import scope
from tests.accounts import NEW_PASSWORD, PASSWORD, account, is_in, mailed_links, sign_in_with


@pytest.fixture
def user(clinic, clock):
    return account(clinic)


def test_five_wrong_passwords_stop_that_network_for_a_while(user, clock):
    for _ in range(5):
        assert "password is wrong" in sign_in_with(user.email.upper(), "guess", "2001:db8::1").reply.text

    blocked = sign_in_with(user.email, address="2001:db8::2")
    assert "Try again in 15 minutes" in blocked.reply.text
    assert not is_in(blocked)
    assert is_in(sign_in_with(user.email))
    clock.shift(timedelta(minutes=16))
    assert is_in(sign_in_with(user.email, address="2001:db8::2"))


def test_a_success_clears_the_count(user):
    for _ in range(2):
        for _ in range(4):
            sign_in_with(user.email, "guess")
        assert is_in(sign_in_with(user.email))


@pytest.mark.parametrize("spread", ["names", "networks"])
def test_guesses_spread_thin_are_stopped_too(user, spread):
    for n in range(50):
        sign_in_with(*((f"user{n}", "guess") if spread == "names" else (user.email, "guess", f"198.51.100.{n}")))
    assert "Too many attempts" in sign_in_with(user.email).reply.text


def test_a_changed_password_signs_other_devices_out(user, clinic):
    here, elsewhere = sign_in_with(user.email), sign_in_with(user.email)
    url = "/admin/account/password/"

    assert "not your password" in here.post(url, {"current_password": "guess", **NEW_PASSWORD}).text
    assert "differ" in here.post(url, {"current_password": PASSWORD, **NEW_PASSWORD, "again": "x"}).text
    assert is_in(elsewhere)
    here.post(url, {"current_password": PASSWORD, **NEW_PASSWORD})

    assert (is_in(here), is_in(elsewhere)) == (True, False)
    with scope(clinic.id):
        assert Event.objects.filter(kind="member.password_changed").count() == 1


def test_a_reset_link_works_once_and_reveals_no_account(user):
    known, unknown = (Client().post("/admin/forgotten/", {"email": email}) for email in (user.email, "no@example.com"))
    assert known.context["text"] == unknown.context["text"]
    (link,) = mailed_links()
    assert mail.outbox[0].to == [user.email]

    browser = Client()
    assert browser.get(link).status_code == 200
    browser.post(link, NEW_PASSWORD)

    assert is_in(browser)
    assert not is_in(sign_in_with(user.email))
    assert Client().post(link, NEW_PASSWORD).status_code == 404


def test_reset_links_are_few_and_expire(user, clock):
    for _ in range(5):
        Client().post("/admin/forgotten/", {"email": user.email})
    links = mailed_links()
    assert len(links) == 3
    clock.shift(timedelta(hours=3))
    assert Client().get(links[0]).status_code == 404


@pytest.mark.parametrize("page", ["forgotten", "invitation", "welcome"])
def test_a_mangled_link_says_so(db, page):
    for token in ("x", "1.", "٣.x-y", f"{10**30}.a-b", "%00"):
        reply = Client().post(f"/admin/{page}/{token}/", NEW_PASSWORD)
        assert (reply.status_code, "This link does not work" in reply.text) == (404, True)
