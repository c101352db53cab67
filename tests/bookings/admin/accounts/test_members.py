from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.core import mail
from django.db import connection
from django.test import Client

from bookings.accounts.members import remove_member
from bookings.errors import Invalid
from bookings.models import Event, Membership
from bookings.models.accounts import Invitation
from bookings.tenancy import scope
from tests.accounts import NEW_PASSWORD, account, is_in, mailed_links, sign_in_with
from tests.cast import STAFF
from tests.office import member, office_client


def events(business):
    with scope(business.id):
        return list(
            Event.objects.filter(kind__regex="^(member|invitation)").order_by("id").values_list("kind", flat=True)
        )


def invite(business, email="Nina@Example.com", **fields):
    return office_client(business).post(
        "/admin/members/invite/", {"email": email, "role": "office", "language": "en", **fields}
    )


def test_an_invitation_makes_an_account_once(clinic):
    elise = clinic.technician_by_key["elise"].id
    invite(clinic, role="technician", technician=elise, language="fr")
    assert not mail.outbox
    (link,) = mailed_links()
    assert (mail.outbox[0].to, mail.outbox[0].subject) == (
        ["nina@example.com"],
        "Rejoignez Cabinet des Tilleuls sur Créneau",
    )

    nina = Client()
    assert nina.get(link).status_code == 200
    assert "too common" in nina.post(link, {"name": "Nina", "password": "password", "again": "password"}).text
    nina.post(link, {"name": "Nina", **NEW_PASSWORD})

    joined = Membership.objects.get(user__username="nina@example.com")
    assert (joined.business_id, joined.role, joined.technician_id) == (clinic.id, "technician", elise)
    assert is_in(nina)
    assert is_in(sign_in_with("NINA@example.com", NEW_PASSWORD["password"]))
    assert Client().post(link, {"name": "Eve", **NEW_PASSWORD}).status_code == 404
    assert {"invitation.created", "invitation.accepted", "member.added"} <= set(events(clinic))


def test_an_invitation_neither_opens_nor_changes_an_account_that_exists(clinic, cleaners):
    user = account(cleaners)
    invite(clinic, user.email)
    browser = Client()
    browser.post(mailed_links()[0], {"name": "Eve", **NEW_PASSWORD})

    assert user.memberships.count() == 2
    assert not is_in(browser)
    assert is_in(sign_in_with(user.email))


def test_a_link_ends_when_it_is_replaced_withdrawn_or_old(clinic, clock):
    for email in ("a@example.com", "a@example.com", "b@example.com"):
        invite(clinic, email)
        links = mailed_links()
    with scope(clinic.id):
        last = Invitation.objects.latest("id").pk
    office_client(clinic).post(f"/admin/members/invitations/{last}/withdraw/")

    assert [Client().get(link).status_code for link in links] == [404, 200, 404]
    assert Client().get(links[1][:-3] + "/").status_code == 404
    clock.shift(timedelta(days=8))
    assert Client().get(links[1]).status_code == 404


def test_a_bad_invitation_says_why(clinic, cleaners):
    assert "already a member" in invite(clinic, account(clinic, "office").email).text
    assert "Choose whose visits" in invite(clinic, role="technician").text
    assert "valid choice" in invite(clinic, technician=cleaners.technicians[0].id).text
    assert mailed_links() == []


def test_a_new_role_and_a_removal_apply_at_once(clinic):
    owner, colleague = office_client(clinic), office_client(clinic, "office")
    url = f"/admin/members/{colleague.member.pk}/"

    owner.post(url, {"role": "technician", "technician": clinic.technicians[0].id})
    assert colleague.get("/admin/board/").status_code == 403
    owner.post(url, {"role": "technician", "remove": ""})
    assert not is_in(colleague)
    assert events(clinic)[-2:] == ["member.changed", "member.removed"]


@pytest.mark.parametrize("change", [{"role": "office"}, {"role": "owner", "remove": ""}])
def test_the_last_owner_stays(clinic, change):
    owner = office_client(clinic)
    url = f"/admin/members/{owner.member.pk}/"
    member(clinic, user=User.objects.create(username="gone", is_active=False))

    assert "needs an owner" in owner.post(url, change).text
    member(clinic, user=User.objects.create(username="heir"))
    assert owner.post(url, change).status_code == 302


@pytest.mark.django_db(transaction=True)
def test_two_owners_cannot_leave_at_once(clinic):
    together = Barrier(2)

    def leave(owner):
        together.wait()
        try:
            remove_member(business_id=clinic.id, actor=STAFF, member_id=owner.pk)
        except Invalid:
            return "stayed"
        finally:
            connection.close()
        return "left"

    owners = [member(clinic, user=User.objects.create(username=name)) for name in "ab"]
    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(leave, owners)) == ["left", "stayed"]


def test_members_are_managed_by_their_own_owners_only(clinic, cleaners):
    invite(clinic)
    with scope(clinic.id):
        withdraw = f"/admin/members/invitations/{Invitation.objects.get().pk}/withdraw/"
    edit = f"/admin/members/{member(clinic, 'office').pk}/"

    for role in ("office", "technician"):
        for url in ("/admin/members/", "/admin/members/invite/", edit, withdraw):
            assert office_client(clinic, role).post(url, {"role": "owner"}).status_code == 403
    for url in (edit, withdraw):
        assert office_client(cleaners).post(url, {"role": "owner"}).status_code == 404
    assert "tilleuls.example" not in office_client(cleaners).get("/admin/members/").text


def test_a_members_name_stays_text(clinic):
    colleague = member(clinic, "office", user=User.objects.create(username="x", first_name='"><script>alert(1)'))
    for url in ("/admin/members/", f"/admin/members/{colleague.pk}/"):
        page = office_client(clinic).get(url).text
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>alert" not in page


def test_a_personal_token_is_shown_once_and_revoked_by_its_holder(clinic, cleaners):
    elise = office_client(clinic, "technician", technician="elise")
    made = elise.post("/admin/account/tokens/", {"name": "Phone"}).context
    secret, revoke = made["secret"], f"/admin/account/tokens/{made['tokens'][0].pk}/revoke/"

    def api(route):
        return Client().get(f"/api/v1/tilleuls/{route}", headers={"Authorization": f"Bearer {secret}"}).status_code

    assert secret not in elise.get("/admin/account/tokens/").text
    assert "Phone" not in office_client(clinic, "office").get("/admin/account/tokens/").text
    assert [office_client(each, "office").post(revoke).status_code for each in (clinic, cleaners)] == [404, 404]
    assert api("services") == 200
    assert api("bookings") != 200
    elise.post(revoke)
    assert api("services") == 401
