import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from bookings.admin.home import Home
from bookings.errors import NotBookable
from bookings.models import Customer
from bookings.tenancy import in_scope, scope
from tests.office import member, office_client


def test_a_member_signs_in_without_being_staff(clinic):
    member(clinic, "office", user=User.objects.create_user("lea", password="a long phrase"))

    page = Client().post("/admin/login/", {"username": "lea", "password": "a long phrase"}, follow=True)

    assert page.redirect_chain[-1][0] == "/admin/"
    assert "Cabinet des Tilleuls" in page.text


def test_a_wrong_password_is_refused_in_plain_words(clinic):
    page = Client().post("/admin/login/", {"username": "lea", "password": "no"})

    assert "The username or the password is wrong." in page.text


def test_a_removed_member_is_shut_out_at_their_next_request(clinic):
    client = office_client(clinic)
    assert client.get("/admin/").status_code == 200

    client.member.delete()

    assert client.get("/admin/").status_code == 403


def test_a_member_of_two_businesses_switches_between_them_and_to_no_other(clinic, cleaners):
    client, user = Client(), member(clinic).user
    client.force_login(user)
    assert client.get(f"/admin/?_business={cleaners.id}").status_code == 404

    member(cleaners, "office", user=user)
    client.get(f"/admin/?_business={cleaners.id}")

    page = client.get("/admin/")
    assert page.context["catalogue"].slug == "brightside"
    assert f'name="_business" value="{cleaners.id}"' in page.text


@pytest.mark.parametrize(("error", "status"), [(RuntimeError(), 500), (NotBookable("No."), 422)])
def test_a_page_that_fails_leaves_nothing_written(clinic, monkeypatch, error, status):
    def write_then_fail(page):
        Customer.objects.create(name="Half done", language="fr")
        raise error

    monkeypatch.setattr(Home, "get_context_data", write_then_fail)
    client = office_client(clinic)
    client.raise_request_exception = False

    assert client.get("/admin/").status_code == status
    with scope(clinic.id):
        assert not Customer.objects.exists()


def test_a_request_leaves_neither_its_scope_nor_its_time_zone_behind(cleaners):
    office_client(cleaners).get("/admin/")

    assert (in_scope(), timezone.get_current_timezone_name()) == (False, "UTC")


def test_a_script_is_refused_in_json(clinic):
    response = office_client(clinic).get("/admin/booking/NOPE/view/", headers={"Accept": "application/json"})

    assert (response.status_code, response.json()["code"]) == (404, "not_found")
