"""Walks every URL of the office, so that a page added later is covered without anyone thinking of it."""

import re
from datetime import date, time, timedelta

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import NoReverseMatch, URLResolver, get_resolver, reverse

from bookings import models
from bookings.actions.absences import add_extra_hours, add_time_off
from bookings.actions.api_keys import create_api_key
from bookings.actions.series import book_series
from bookings.actions.waitlist import join_waitlist
from bookings.admin.frame import Access
from bookings.admin.frame.site import roles_of
from bookings.contacts import Contact, PostalAddress
from bookings.orders import Order
from bookings.queries.series import Schedule
from bookings.scheduling.recurrence import Recurrence
from bookings.scheduling.wishes import Wish
from bookings.tenancy import scope
from bookings.tenancy.tables import TenantModel
from tests import cast
from tests.office import member, office_client

SCRIPT = "<script>alert(1)</script>"
UUID = "00000000-0000-4000-8000-000000000000"
TENANT_MODELS = [model for model in apps.get_models() if issubclass(model, TenantModel)]
OWNERS_ONLY = {"business_settings", "api_keys", "api_key_revoke"}


class Firm:
    """A business with a row in most tables. Each first row has the id `id`, and each name contains `mark`."""

    def __init__(self, slug, mark):
        self.id, self.mark, self.reference, self.days = restart_every_id(), mark, f"REF{slug.upper()}", 0
        option = {"key": "big", "name": f"Option {mark}"}
        question = {"key": "size", "type": "one_of", "ask": f"Size {mark}", "options": [option]}
        data = cast.workshop_data(
            slug=slug,
            name=f"Firm {mark}",
            technician_label=f"label {mark}",
            technicians=("ana", "bob", "idle"),
            service={"name": f"Service {mark}", "room": f"kind {mark}", "at_customer": True, "questions": [question]},
            travel={"postcodes": [{"code": "75001", "lat": 48.86, "lon": 2.34}]},
            rooms=[{"key": "one", "name": f"Room {mark}", "kind": f"kind {mark}"}],
            faq=[{"question": f"Why {mark}", "answer": f"Because {mark}"}],
        )
        for technician in data["technicians"]:
            technician["name"] += f" {mark}"
        self.business = cast.load(data)
        member(self.business, "office")
        self.grow()
        self.absent("ana", "2027-03-01 09:00")
        with scope(self.id):
            for model in (models.Booking, models.Series, models.WaitlistEntry):
                model.objects.filter(pk=self.id).update(reference=self.reference)
            models.Customer.objects.update(notes=f"Note {mark}")
            models.Address.objects.update(access_notes=f"Code {mark}")

    def grow(self):
        """One more of everything that the office lists."""
        self.days += 1
        business, mark, day = self.business, self.mark, date(2027, 3, 1) + timedelta(days=self.days)
        acting = {"business_id": business.id, "actor": cast.STAFF}
        contact = Contact(f"Customer{self.days} {mark}", f"+3319900111{self.days}")
        order = Order("visit", {"size": "big"}, PostalAddress(f"Street {mark}", "75001"), "ana", f"Notes {mark}")
        cast.book_at(business, f"2027-03-01 {8 + self.days:02}:00", order, contact)
        schedule = Schedule(cast.at(business, f"{day} 15:00"), Recurrence(count=2))
        book_series(**acting, order=order, schedule=schedule, contact=contact)
        join_waitlist(**acting, order=order, wish=Wish(), contact=contact)
        add_extra_hours(**acting, technician="bob", day=day, opens=time(18), closes=time(19))
        create_api_key(**acting, name=f"Key {mark}")
        self.absent("bob", f"{day} 08:00")
        with scope(business.id):
            key = f"more-{self.days}"
            models.Technician.objects.create(key=key, name=f"More {mark}")
            models.Service.objects.create(key=key, name=f"More {mark}", minutes=30, price=1, position=1)
            models.Room.objects.create(key=key, name=f"More {mark}", kind="other")

    def absent(self, technician, start):
        start = cast.at(self.business, start)
        span = {"start": start, "end": start + timedelta(hours=1), "reason": f"Reason {self.mark}"}
        add_time_off(business_id=self.id, actor=cast.STAFF, technician=technician, **span)

    def rows(self):
        with scope(self.id):
            tables = [model.objects.all() for model in TENANT_MODELS]
            tables += [models.Business.objects.filter(pk=self.id), models.Membership.objects.filter(business=self.id)]
            return [list(table.order_by("pk").values()) for table in tables]

    def urls(self, *, with_parameters=None):
        """Each route's name, view and path, with this firm's id or reference for its parameters."""
        for name, view, parameters in routes(get_resolver().namespace_dict["admin"][1]):
            if with_parameters in (None, bool(parameters)):
                values = {each: self.reference if each == "reference" else self.id for each in parameters}
                if fits := path_of(name, values) or path_of(name, dict.fromkeys(values, UUID)):
                    yield name, view, fits
                else:
                    pytest.fail(f"Teach this test to fill the parameters of admin:{name}")


def path_of(name, values):
    try:
        return reverse(f"admin:{name}", kwargs=values)
    except NoReverseMatch:
        return None


def restart_every_id():
    tables = [model._meta.db_table for model in (*TENANT_MODELS, models.Business, models.Membership)]
    sequences = "FROM unnest(%s::text[]) AS name, pg_get_serial_sequence(name, 'id') AS sequence"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT max(nextval(sequence)) + 1000 {sequences}", [tables])
        (first,) = cursor.fetchone()
        cursor.execute(f"SELECT setval(sequence, %s, false) {sequences}", [first, tables])
    return first


def routes(resolver):
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern)
        elif pattern.name not in ("login", "logout", "language", "jsi18n"):
            yield pattern.name, pattern.callback, list(pattern.pattern.regex.groupindex)


def body(response):
    content = b"".join(response.streaming_content) if response.streaming else response.content
    return content.decode(errors="replace")


@pytest.fixture
def ours(db, clock):
    return Firm("ours", SCRIPT)


@pytest.fixture
def theirs(ours):
    return Firm("theirs", "Zebulon")


def test_another_business_s_ids_get_nothing_and_change_nothing(ours, theirs):
    client, before = office_client(ours.business), theirs.rows()
    form = {"post": "yes", "step": "started", "answer": "leave", "day": "2027-03-02", "duplicate": ours.id}

    statuses = {
        (url, response.request["REQUEST_METHOD"]): response.status_code
        for _name, _view, url in theirs.urls(with_parameters=True)
        for response in (client.get(url), client.post(url, form))
        if "Zebulon" in body(response) or response.status_code not in (404, 405)
    }

    assert statuses == {}
    assert theirs.rows() == before


def test_another_business_s_ids_in_a_query_or_a_form_get_nothing(ours, theirs):
    client, before = office_client(ours.business), theirs.rows()
    by_id = dict.fromkeys(("customer", "service", "booking", "duplicate", "id", "_pick", "_address"), theirs.id)
    named = by_id | {"other": theirs.reference, "reference": theirs.reference}

    for name, _view, url in ours.urls():
        query = {"q": "Customer1"} if name.endswith(("changelist", "merge")) else by_id
        for response in (client.get(url, query), client.post(url, named)):
            assert response.status_code < 500, url
            assert "Zebulon" not in body(response), url

    assert theirs.rows() == before


def test_no_page_serves_a_business_that_the_member_does_not_belong_to(ours, theirs):
    client = office_client(ours.business)
    client.defaults["HTTP_ACCEPT"] = "application/json"

    for _name, view, url in theirs.urls():
        if getattr(view, "access", Access.MEMBER) is Access.MEMBER:
            assert client.post(url, {"_business": theirs.id}).status_code == 404, url
            assert client.get(url, headers={"X-Business": str(theirs.id)}).status_code == 404, url


def test_a_stranger_is_sent_to_sign_in_from_every_page_that_is_not_declared_public(ours):
    for _name, view, url in ours.urls():
        response = Client().get(url)
        if getattr(view, "access", None) is Access.PUBLIC:
            assert "Customer1" not in body(response), url
        else:
            assert response.url.startswith("/admin/login/"), url


@pytest.mark.parametrize("role", ["manager", "office", "technician"])
def test_a_role_opens_only_the_pages_that_name_it(ours, role):
    client, before = office_client(ours.business, role, technician="idle"), ours.rows()
    refused = set()

    for name, view, url in ours.urls():
        response = client.get(url)
        if getattr(view, "access", Access.MEMBER) is Access.MEMBER and role not in roles_of(view):
            refused.add(name)
            assert (response.status_code, client.post(url, {"post": "yes"}).status_code) == (403, 403), url
        assert response.status_code < 500, url
        if role == "technician":
            assert "Customer1" not in body(response), f"{url} shows a customer whom this technician never serves"

    assert refused >= OWNERS_ONLY
    assert ({"book", "booking", "customer"} <= refused) == (role == "technician")
    assert ({"bookings_service_change", "bookings_technician_delete", "reports"} <= refused) == (role != "manager")
    assert ours.rows() == before


def test_an_owner_opens_every_page_in_french_and_names_stay_text(ours):
    client, opened = office_client(ours.business), set()

    for name, _view, url in ours.urls():
        response = client.get(url, headers={"Accept-Language": "fr"})
        assert response.status_code in (200, 302, 403, 404, 405), url
        if response.get("Content-Type", "").startswith("text/html"):
            assert SCRIPT not in body(response), url
            forms = re.findall(r'<form[^>]*method="post".*?</form>', body(response), re.DOTALL)
            if hasattr(response.wsgi_request, "member"):
                assert all(f'name="_business" value="{ours.id}"' in form for form in forms), url
        if response.status_code == 200 and "Customer1 &lt;script&gt;" in body(response):
            opened.add(name)

    assert client.get("/admin/business/").status_code == client.get("/admin/api-keys/").status_code == 200
    assert opened >= {"index", "booking", "customer", "series", "waitlist", "repair", "bookings_booking_changelist"}
    assert not LogEntry.objects.exists()


def test_no_list_makes_more_queries_as_it_grows(ours):
    client = office_client(ours.business)

    def queries():
        client.get("/admin/")  # Loads the catalogue, which is cached.
        counts = {}
        for _name, _view, url in ours.urls(with_parameters=False):
            with CaptureQueriesContext(connection) as captured:
                body(client.get(url))
            counts[url] = len(captured)
        return counts

    few = queries()
    for _more in range(3):
        ours.grow()

    assert {url: (few[url], count) for url, count in queries().items() if count > few[url]} == {}
