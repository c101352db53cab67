"""Rows as the previous release wrote them, put through the migration that restates them."""

from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from bookings.contacts import PostalAddress
from bookings.models import Assignment, Booking, Business, Faq, Postcode, Service
from bookings.orders import Order
from bookings.queries.bookings import get_booking
from bookings.queries.catalogue import catalogue_of
from bookings.scheduling.travel import UNKNOWN_PLACE
from bookings.tenancy import scope
from tests import cast
from tests.bookings.admin.forms import submit
from tests.office import office_client

pytestmark = pytest.mark.usefixtures("clock", "businesses")


def migrate():
    [name] = [name for _app, name in MigrationLoader(None).disk_migrations if name.endswith("restate_stored_rows")]
    connection.check_constraints()
    with connection.schema_editor() as editor:
        import_module(f"bookings.migrations.{name}").restate(apps, editor)


def test_tax_places_and_postcodes_are_put_right():
    travel = {"postcodes": [{"code": "75001", "lat": 48.86, "lon": 2.34}]}
    shop = cast.workshop(tax_percent="8.25", service={"price": "120.00", "at_customer": True}, travel=travel)
    order = Order("visit", {}, PostalAddress("1 rue Haute", "75001"))
    repriced, placed = (cast.book_at(shop, f"2027-03-04 {time}", order) for time in ("09:00", "14:00"))
    with scope(shop.id):
        lines = [*Booking.objects.first().lines, {"kind": "adjustment", "amount": "170.10", "name": "", "figure": None}]
        Booking.objects.filter(pk=repriced.id).update(price=Decimal("300.00"), lines=lines, postcode="99999")
        Booking.objects.filter(pk=placed.id).update(postcode="69002")
        for model in (Booking, Assignment):
            model.objects.update(lat=None, lon=None)
        Postcode.objects.create(code="69001, 69002", lat=45.7, lon=4.8)
        Business.objects.filter(pk=shop.id).update(base="69001, 69002")

    migrate()

    after, travel = get_booking(shop.id, repriced.reference), catalogue_of(shop.id).travel
    assert after.quote == repriced.quote.at_price(Decimal(300))
    assert (after.quote.tax, get_booking(shop.id, placed.reference).quote) == (Decimal("22.86"), placed.quote)
    assert (list(travel.postcodes), travel.base) == (["75001", "69001", "69002"], "69001")
    with scope(shop.id):
        assert [each.place for each in Assignment.objects.order_by("start_at")] == [UNKNOWN_PLACE, (45.7, 4.8)]


def test_what_the_office_added_earlier_is_traced_from_its_events():
    def file(*synonyms, faq=()):
        data = cast.workshop_data(service={"synonyms": list(synonyms)}, faq=list(faq))
        data["services"].append(data["services"][0] | {"key": "untouched"})
        return data

    shop = cast.load(file("kept", "old", faq=[{"question": "Parking?", "answer": "No."}]))
    submit(office_client(shop), "/admin/faq/add/", question_en="Dogs?", answer_en="Welcome.")
    submit(office_client(shop), f"/admin/service/{shop.services[0].id}/change/", synonyms="kept, ours")
    with scope(shop.id):
        Faq.objects.update(from_file=False)
        Service.objects.update(file_synonyms=[])

    migrate()

    loaded = cast.load(file("kept"))
    assert [each.synonyms for each in loaded.services] == [("kept", "ours"), ("kept",)]
    assert [each.answer for each in loaded.faq] == ["Welcome."]
    assert cast.load(file()).services[0].synonyms == ("ours",)
