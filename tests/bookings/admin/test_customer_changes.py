"""Editing a customer, and carrying the change to their visits to come."""

from dataclasses import replace

import pytest

from bookings.models import Customer, Series
from bookings.tenancy import scope
from tests.bookings.admin.forms import errors, events, shown_values, submit
from tests.bookings.api.calling import Api, ok
from tests.bookings.pages.tab import bookings_of
from tests.cast import ALICE, STAFF, book_at
from tests.office import office_client


@pytest.fixture
def office(clock, cleaners):
    return office_client(cleaners, "office")


@pytest.fixture
def url(cleaners, office):
    return f"/admin/customer/{book_at(cleaners, '2027-03-03 09:00', actor=STAFF).contact.customer_id}/"


def test_a_new_e_mail_reaches_her_visits_and_series_and_not_a_stranger_s(cleaners, office, url):
    book_at(cleaners, "2027-03-04 09:00", contact=replace(ALICE, email="mallory@example.com"))
    api, customer = Api(cleaners).as_staff(), {"name": ALICE.name, "email": ALICE.email}
    ok(
        api.post(
            "series", api.request_at("2027-03-05 09:00", customer=customer, recurrence={"unit": "week", "count": 2})
        ),
        201,
    )

    offer = office.get(submit(office, f"{url}change/", email="new@example.com").url)
    assert [each.carry.ticked for each in offer.context["proposals"]] == [True, False, True]
    assert submit(office, offer).url == url

    assert [(each.contact.phone, each.contact.email) for each in bookings_of(cleaners)] == [
        (ALICE.phone, "new@example.com"),
        (ALICE.phone, "mallory@example.com"),
        *[("", "new@example.com")] * 2,
    ]
    with scope(cleaners.id):
        assert Series.objects.get().contact_email == "new@example.com"


def test_a_new_address_is_carried_and_one_outside_the_area_is_explained(cleaners, office, url):
    offer = office.get(submit(office, f"{url}change/", **{"addresses-0-line": "3 Pecan Avenue"}).url)
    submit(office, offer)
    assert bookings_of(cleaners)[0].address.line == "3 Pecan Avenue"

    offer = office.get(submit(office, f"{url}change/", **{"addresses-0-postcode": "10001"}).url)

    assert "10001" in offer.context["proposals"][0].refusal
    assert "carry" not in shown_values(offer)


def test_a_change_that_no_visit_holds_offers_nothing(office, url):
    assert submit(office, f"{url}change/", notes="Has a dog").url == url


def test_further_contacts_are_edited_and_checked(cleaners, office, url):
    assert "further" in errors(submit(office, f"{url}change/", further="512"))
    assert "name" in errors(submit(office, f"{url}change/", name="512 555 0142"))

    submit(office, f"{url}change/", further="(512) 555-0142\nWork@example.com")

    assert office.get("/admin/customer/", {"q": "555 0142"}).context["cl"].result_count == 1
    submit(office, f"{url}change/", further="work@example.com")
    assert office.get("/admin/customer/", {"q": "555 0142"}).context["cl"].result_count == 0


def test_saving_the_form_confirms_only_what_was_typed_and_a_button_confirms_the_rest(cleaners, office):
    url = f"/admin/customer/{book_at(cleaners, '2027-03-03 09:00').contact.customer_id}/"

    def contacts():
        with scope(cleaners.id):
            return dict(Customer.objects.get().contacts)

    submit(office, f"{url}change/", phone="(512) 555-0142")
    assert contacts() == {"+15125550142": False, ALICE.email: True}
    assert f'name="contact" value="{ALICE.email}"' in office.get(url).text

    office.post(f"{url}confirm/", {"contact": ALICE.email})

    assert contacts()[ALICE.email] is False
    assert [each["field"] for each in events(cleaners, "customer.contact_confirmed")] == ["email"]
