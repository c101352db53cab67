from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from tests.accounts import NEW_PASSWORD, PASSWORD, account, code_for, is_in, mailed_links, sign_in_with
from tests.office import office_client

SETTINGS = "/admin/account/two-step/"


def set_up(client):
    secret = client.get(SETTINGS).context["secret"]
    return secret, client.post(SETTINGS, {"code": code_for(secret), "current_password": PASSWORD}).context["codes"]


@pytest.fixture
def owner(clinic, clock):
    email = account(clinic).email
    client = sign_in_with(email)
    secret, codes = set_up(client)
    clock.shift(timedelta(seconds=30))
    return SimpleNamespace(email=email, client=client, secret=secret, codes=codes)


def gets_in(owner, code):
    client = sign_in_with(owner.email)
    client.post("/admin/code/", {"code": code})
    return is_in(client)


def test_a_password_alone_opens_nothing(owner):
    client = sign_in_with(owner.email)
    for url in ("/admin/", "/admin/members/", "/admin/account/password/", SETTINGS):
        assert client.post(url, {"_business": client.get("/admin/code/").context["catalogue"].id}).url.startswith(
            "/admin/code/"
        )
    assert is_in(owner.client)


def test_a_code_of_either_kind_works_once(owner):
    for code in (code_for(owner.secret), owner.codes[0].upper()):
        assert [gets_in(owner, code), gets_in(owner, code)] == [True, False]


def test_an_old_code_is_refused(owner, clock):
    code = code_for(owner.secret)
    clock.shift(timedelta(minutes=2))
    assert not gets_in(owner, code)


def test_guessing_codes_is_stopped(owner):
    assert not any(gets_in(owner, f"00000{n}é") for n in range(5))
    assert not gets_in(owner, code_for(owner.secret))


def test_the_code_page_leads_back_only_to_this_site(owner):
    def after(wanted, code):
        return sign_in_with(owner.email).post(f"/admin/code/?next={wanted}", {"code": code}).url

    assert after("/admin/board/", owner.codes[0]) == "/admin/board/"
    assert after("//elsewhere.example/", owner.codes[1]) == "/admin/"


def test_a_new_password_does_not_skip_the_code(owner):
    browser = Client()
    browser.post("/admin/forgotten/", {"email": owner.email})
    browser.post(mailed_links()[0], NEW_PASSWORD)
    assert browser.get("/admin/").url.startswith("/admin/code/")


def test_the_database_holds_neither_the_secret_nor_the_codes(owner):
    with connection.cursor() as cursor:
        cursor.execute("SELECT f::text FROM bookings_secondfactor f")
        (row,) = cursor.fetchone()
    assert owner.secret.replace(" ", "") not in row
    assert owner.codes[0].replace("-", "") not in row


def test_renewing_and_turning_off_take_the_password(owner):
    assert "not your password" in owner.client.post(SETTINGS, {"current_password": "guess", "off": ""}).text
    renewed = owner.client.post(SETTINGS, {"current_password": PASSWORD, "renew": ""}).context["codes"]
    assert [gets_in(owner, owner.codes[0]), gets_in(owner, renewed[0])] == [False, True]

    owner.client.post(SETTINGS, {"current_password": PASSWORD, "off": ""})
    assert is_in(sign_in_with(owner.email))


def test_the_operator_can_turn_it_off(owner):
    call_command("resettotp", owner.email)
    assert is_in(sign_in_with(owner.email))


def test_an_owner_can_require_it_in_their_own_business(clinic, cleaners):
    colleague = sign_in_with(account(clinic, "office").email)
    office_client(clinic).post("/admin/members/", {"required": "yes"})

    assert colleague.get("/admin/board/").url == SETTINGS
    assert "code is wrong" in colleague.post(SETTINGS, {"code": "12345", "current_password": PASSWORD}).text
    assert is_in(office_client(cleaners))
    set_up(colleague)
    assert is_in(colleague)
