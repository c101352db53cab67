"""A caller of the API, and the requests that tests share."""

import json
from dataclasses import dataclass, replace

from django.contrib.auth import get_user_model
from django.test import Client

from bookings.actions.api_keys import create_api_key
from bookings.actors import OPERATOR
from bookings.models import Event, Membership
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope
from tests import cast

from .documented import check_documented

ALICE = {"name": "Alice Martin", "phone": "01 99 00 11 11", "email": "alice@example.com"}
BRUNO = {"name": "Bruno Petit", "email": "bruno@example.com"}
ADDRESS = {"line": "12 Marigold Way", "postcode": "78704", "city": "Austin"}
ORDERS = {
    "tilleuls": {"service": "osteo"},
    "brightside": {"service": "sofa", "answers": {"seats": 3}, "address": ADDRESS},
}


@dataclass(frozen=True)
class Api:
    business: Catalogue
    secret: str = ""

    def bearing(self, secret):
        return replace(self, secret=secret)

    def as_staff(self):
        return self.bearing(create_api_key(business_id=self.business.id, actor=OPERATOR))

    def as_member(self, role, technician=""):
        user = get_user_model().objects.create(username=f"{role}-{technician}@{self.business.slug}.example")
        technician_id = self.business.technician_by_key[technician].id if technician else None
        member = Membership.objects.create(
            user=user, business_id=self.business.id, role=role, technician_id=technician_id
        )
        return self.bearing(create_api_key(business_id=self.business.id, actor=OPERATOR, member_id=member.pk))

    def send(self, method, path, body=b"", headers=None, content_type="application/json", **extra):
        authorization = {"Authorization": f"Bearer {self.secret}"} if self.secret else {}
        url = path if path.startswith(("/", "http")) else f"/api/v1/{self.business.slug}/{path}"
        headers = {**authorization, **(headers or {})}
        response = Client(enforce_csrf_checks=True).generic(method, url, body, content_type, headers=headers, **extra)
        check_documented(method, response)
        return response

    def get(self, path, query=None, headers=None):
        return self.send("GET", path, headers=headers, query_params=query)

    def post(self, path, body=None, headers=None):
        return self.send("POST", path, b"" if body is None else json.dumps(body), headers)

    def at(self, local_time):
        """A wall time such as "2027-03-04 14:00", as the API writes it."""
        return cast.at(self.business, local_time).astimezone(self.business.zone).isoformat()

    @property
    def order(self):
        return ORDERS.get(self.business.slug, {"service": "visit"})

    def request_at(self, local_time, **changes):
        customer = BRUNO if self.business.country == "US" else ALICE
        return {**self.order, "start": self.at(local_time), "customer": customer, **changes}

    def book(self, local_time, headers=None, **changes):
        return self.post("bookings", self.request_at(local_time, **changes), headers)

    def booked(self, local_time, **changes):
        return ok(self.book(local_time, **changes), 201)

    def starts_on(self, day, headers=None):
        slots = ok(self.get("slots", {"service": self.order["service"], "from": day, "to": day}, headers))["slots"]
        return [slot["start"][11:16] for slot in slots]

    def events(self, kind):
        with scope(self.business.id):
            return list(Event.objects.filter(kind=kind).order_by("id"))


def ok(response, status=200):
    assert response.status_code == status, response.content
    return response.json()


def problem(response, status, code, reason=None):
    document = ok(response, status)
    assert response["Content-Type"] == "application/problem+json"
    assert (document["status"], document["code"]) == (status, code)
    assert document["title"]
    assert document["detail"]
    if reason:
        assert document["reason"] == reason
    return document


def invalid_fields(response):
    """The dotted paths of a 400's errors."""

    def paths(errors):
        for key, inner in errors.items():
            yield from (f"{key}.{path}" for path in paths(inner)) if isinstance(inner, dict) else [key]

    return sorted(paths(problem(response, 400, "invalid")["errors"]))
