from django.contrib.auth.models import User
from django.test import Client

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
