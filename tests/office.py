"""Signed-in members of a business, for tests of the office."""

from django.contrib.auth.models import User
from django.test import Client

from bookings.models import Membership


def member(business, role="owner", *, technician="", user=None):
    """`technician` is a key. Give `user` to add a second business to someone."""
    user = user or User.objects.get_or_create(username=f"{role}{technician}@{business.slug}.example")[0]
    technician_id = business.technician_by_key[technician].id if technician else None
    defaults = {"role": role, "technician_id": technician_id}
    return Membership.objects.update_or_create(user=user, business_id=business.id, defaults=defaults)[0]


def office_client(business, role="owner", **options):
    """Its requests name the business, as every form does."""
    client = Client(headers={"X-Business": str(business.id)})
    client.member = member(business, role, **options)
    client.force_login(client.member.user)
    return client


def sign_in(page, live_server, business, role="owner", **options):
    """Signs a browser tab in."""
    cookie = office_client(business, role, **options).cookies["sessionid"]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
