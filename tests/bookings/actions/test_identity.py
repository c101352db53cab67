"""Whose bookings a proof opens, and which contacts on a record are trusted."""

from dataclasses import replace
from datetime import date
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from agent.repository import DjangoBookingRepository
from bookings.actions.customers import confirm_contact
from bookings.actions.merging import merge_customers
from bookings.actions.verification import request_code
from bookings.contacts import Contact, clean_contact
from bookings.errors import Invalid, NotFound, NotOnline
from bookings.models import Address, Booking, Customer, Verification
from bookings.outbox.jobs import run_due_jobs
from bookings.queries.customer_search import customers_matching
from bookings.queries.proofs import proof_for, proven_bookings
from bookings.queries.visits import visits_on
from bookings.tenancy import scope
from tests.bookings.api.calling import Api, invalid_fields, ok
from tests.bookings.pages.tab import Tab, latest_code
from tests.cast import ALICE, BRUNO, CUSTOMER, SOFA, STAFF, book_at

MALLORY = replace(ALICE, email="mallory@example.com")
BY_PHONE = replace(ALICE, email="")


def opened_by(business, contact):
    with scope(business.id):
        return {each.reference for each in proven_bookings(proof_for(contact))}


def code_goes_to(business, contact):
    token = request_code(business_id=business.id, actor=CUSTOMER, contact=contact)
    with scope(business.id):
        return Verification.objects.get(token=token).destination


def my_bookings(business, contact):
    tab = Tab(f"/{business.slug}/my-bookings/").fill({"contact": contact}).press("identify:send")
    return tab.fill({"code": latest_code(business)}).press("identify:check")


def merge(business, kept, duplicate):
    ids = {"keep_id": kept.contact.customer_id, "duplicate_id": duplicate.contact.customer_id}
    merge_customers(business_id=business.id, actor=STAFF, **ids)


def contacts_of(business):
    with scope(business.id):
        return dict(Customer.objects.get().contacts)


@pytest.mark.parametrize("actor", [CUSTOMER, STAFF])
def test_a_stranger_who_made_the_record_opens_only_his_own_booking(clinic, actor):
    planted = book_at(clinic, "2027-03-04 09:00", contact=MALLORY)
    hers = book_at(clinic, "2027-03-04 10:00", contact=BY_PHONE, actor=actor)

    page = my_bookings(clinic, MALLORY.email).response.text

    assert planted.reference in page
    assert hers.reference not in page
    assert code_goes_to(clinic, ALICE.phone) == ""


def test_what_staff_tied_to_a_record_opens_to_the_contacts_that_staff_entered(clinic):
    first = book_at(clinic, "2027-03-04 09:00", actor=STAFF)
    by_phone = book_at(clinic, "2027-03-04 10:00", contact=BY_PHONE, actor=STAFF)
    planted = book_at(clinic, "2027-03-04 11:00", contact=MALLORY)

    assert opened_by(clinic, ALICE.email) == {first.reference, by_phone.reference}
    assert opened_by(clinic, MALLORY.email) == {planted.reference}
    assert code_goes_to(clinic, ALICE.phone) == ALICE.email
    assert contacts_of(clinic) == {ALICE.phone: False, ALICE.email: False}


@pytest.mark.parametrize("keep_hers", [True, False])
def test_a_merge_promotes_no_contact_until_staff_confirm_it(clinic, keep_hers):
    hers = book_at(clinic, "2027-03-04 09:00", contact=BY_PHONE, actor=STAFF)
    planted = book_at(clinic, "2027-03-04 10:00", contact=Contact(ALICE.name, BRUNO.phone, MALLORY.email))
    kept, duplicate = (hers, planted) if keep_hers else (planted, hers)

    merge(clinic, kept, duplicate)

    assert list(contacts_of(clinic).items()) == [(ALICE.phone, False), (MALLORY.email, True), (BRUNO.phone, True)]
    assert opened_by(clinic, MALLORY.email) == opened_by(clinic, BRUNO.phone) == {planted.reference}
    confirm_contact(business_id=clinic.id, actor=STAFF, customer_id=kept.contact.customer_id, value=MALLORY.email)
    assert opened_by(clinic, MALLORY.email) == {planted.reference, hers.reference}
    with pytest.raises(NotFound):
        confirm_contact(business_id=clinic.id, actor=STAFF, customer_id=kept.contact.customer_id, value=BRUNO.email)


@pytest.mark.parametrize("erased", [0, 1])
def test_an_erased_customer_is_merged_neither_way(clinic, erased):
    pair = [book_at(clinic, "2027-03-04 09:00"), book_at(clinic, "2027-03-04 10:00", contact=BRUNO)]
    with scope(clinic.id):
        Customer.objects.filter(pk=pair[erased].contact.customer_id).update(erased=True)

    with pytest.raises(Invalid):
        merge(clinic, *pair)


def test_a_new_address_and_someone_who_is_only_waiting_get_a_code(clinic):
    book_at(clinic, "2027-03-04 09:00")
    moved_on = book_at(clinic, "2027-03-04 10:00", contact=replace(ALICE, email="new@example.com"))
    entry = ok(Api(clinic).post("waitlist", {"service": "osteo", "customer": {"name": "B", "email": BRUNO.email}}), 201)

    assert moved_on.reference in my_bookings(clinic, "new@example.com").response.text
    assert entry["token"] in my_bookings(clinic, BRUNO.email).response.text
    with scope(clinic.id):
        assert (proof_for("new@example.com").is_customer, proof_for(BRUNO.email).is_customer) == (True, False)


def test_a_program_with_a_key_cannot_add_a_trusted_contact_to_a_record(clinic):
    book_at(clinic, "2027-03-04 09:00", actor=STAFF)
    customer = {"name": ALICE.name, "phone": ALICE.phone, "email": MALLORY.email}

    relayed = Api(clinic).as_staff().booked("2027-03-04 10:00", customer=customer)

    assert opened_by(clinic, MALLORY.email) == {relayed["reference"]}


def test_the_agent_is_not_given_a_stranger_s_address_to_fill_in(clinic):
    planted = book_at(clinic, "2027-03-04 09:00", contact=MALLORY)
    repository = DjangoBookingRepository(clinic.id)

    (seen,) = repository.bookings((), repository.proof_of_sender(ALICE.phone))

    assert (seen.contact.phone, seen.contact.email) == (ALICE.phone, "")
    assert repository.bookings([planted.reference], None)[0].contact.email == MALLORY.email


def test_a_stranger_gets_neither_her_usual_technician_nor_her_door_code(cleaners):
    anybody = book_at(cleaners, "2027-03-03 09:00", contact=BRUNO).technician
    usual = {"maya": "diego", "diego": "maya"}[anybody]
    order = replace(SOFA, technician=usual)
    book_at(cleaners, "2027-03-10 15:00", order, actor=STAFF)
    with scope(cleaners.id):
        Address.objects.update(access_notes="Code 4321")

    planted = book_at(cleaners, "2027-03-17 09:00", contact=MALLORY)
    book_at(cleaners, "2027-03-17 15:00")

    assert planted.technician == anybody
    with scope(cleaners.id):
        assert [each.access_notes for each in visits_on(cleaners, date(2027, 3, 17), None)] == ["", "Code 4321"]


def test_blocking_an_impostor_does_not_lock_out_the_person_he_named(clinic):
    book_at(clinic, "2027-03-04 09:00", contact=MALLORY)
    with scope(clinic.id):
        Customer.objects.update(blocked=True)

    book_at(clinic, "2027-03-04 10:00")
    with pytest.raises(NotOnline):
        book_at(clinic, "2027-03-04 11:00", contact=MALLORY)


def test_a_number_finds_its_customer_after_a_merge_or_a_call_from_it(clinic):
    first = book_at(clinic, "2027-03-04 09:00", actor=STAFF)
    with scope(clinic.id):
        duplicate = Customer.objects.create(name="A. Martin", phone="+33199000012", language="fr")
    merge_customers(business_id=clinic.id, actor=STAFF, keep_id=first.contact.customer_id, duplicate_id=duplicate.pk)
    book_at(clinic, "2027-03-04 10:00", contact=replace(first.contact, phone="01 99 00 77 77"), actor=STAFF)
    book_at(clinic, "2027-03-04 11:00", contact=Contact(ALICE.name, "01 99 00 77 77"))

    assert list(contacts_of(clinic)) == [ALICE.phone, ALICE.email, "+33199000012", "+33199007777"]
    with scope(clinic.id):
        Customer.objects.create(name="Other", phone="+33199001299", language="fr")
        Customer.objects.create(name="Third", phone="+33199124455", language="fr")
        for typed in ("01 99 00 00 12", "0033 1 99 00 00 12", "00012", "01.99.00.77", "7777"):
            assert [each.name for each in customers_matching(typed, "FR")] == [ALICE.name], typed
        assert {each.name for each in customers_matching("0012", "FR")} == {ALICE.name, "Other"}


@pytest.mark.parametrize(
    "name",
    [
        "See https://x.example",
        "www.x.tk",
        "Win at EVIL.COM",
        "bit.ly/abc",
        "a@b.example",
        "06 12 34 56 78",
        "42",
        "Jo 0612345678",
    ],
)
def test_a_link_or_a_number_is_not_a_name(clinic, name):
    response = Api(clinic).book("2027-03-04 09:00", customer={"name": name, "email": ALICE.email})

    assert invalid_fields(response) == ["customer.name"]


@pytest.mark.parametrize(
    "name",
    [
        "St. John",
        "J.R. Smith",
        "J.-P. d’Arc",
        "3M France S.A.",
        "9123-4567 Québec inc.",
        "A1 & Co.",
        "李",
        "Dupont/Durand",
    ],
)
def test_a_real_name_is_kept_as_it_is(name):
    assert clean_contact(replace(ALICE, name=name), country="FR", language="fr").name == name


@pytest.mark.parametrize(("typed", "kept"), [("M.DUPONT", "M. DUPONT"), ("prize.shop", "prize. shop")])
def test_what_could_be_a_domain_gains_a_space(typed, kept):
    assert clean_contact(replace(ALICE, name=typed), country="FR", language="fr").name == kept


def test_staff_can_still_book_a_customer_whose_stored_name_would_be_refused(clinic):
    with scope(clinic.id):
        row = Customer.objects.create(name="Hotels.com", email=ALICE.email, language="fr")

    booked = book_at(clinic, "2027-03-04 09:00", contact=Contact(row.name, "", row.email, "", row.pk), actor=STAFF)

    assert booked.contact.name == "Hotels.com"


def test_the_upgrade_marks_what_came_from_a_form(cleaners):
    book_at(cleaners, "2027-03-03 09:00", contact=MALLORY)
    book_at(cleaners, "2027-03-04 09:00", contact=BY_PHONE, actor=STAFF)
    Api(cleaners).as_staff().booked("2027-03-05 09:00")
    with scope(cleaners.id):
        Customer.objects.create(name="Client effacé", language="fr")
        Customer.objects.filter(name=BRUNO.name).update(notes="Autres coordonnées connues : B. Petit, +33199000012")
        Customer.objects.update(phone_unconfirmed=False, email_unconfirmed=False)
        Address.objects.update(unconfirmed=False)
        Booking.objects.update(tied=False)

    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    with connection.schema_editor() as editor:
        import_module("bookings.migrations.0009_mark_what_staff_entered").mark(apps, editor)

    with scope(cleaners.id):
        alice, bruno, erased = Customer.objects.order_by("id")
        assert [each.tied for each in Booking.objects.order_by("id")] == [False, True, True]
        assert dict(alice.contacts) == {ALICE.phone: True, MALLORY.email: True}
        assert dict(bruno.contacts) == {BRUNO.email: False, "+33199000012": True}
        assert [each.unconfirmed for each in Address.objects.all()] == [True, False]
        assert [each.erased for each in (alice, bruno, erased)] == [False, False, True]


def test_further_and_unconfirmed_contacts_survive_an_export_and_an_import(clinic, cleaners, tmp_path, capsys):
    first = book_at(clinic, "2027-03-04 09:00")
    book_at(clinic, "2027-03-04 10:00", contact=replace(first.contact, phone=BRUNO.phone, email=""), actor=STAFF)
    call_command("export", "tilleuls", "customers")
    (file := tmp_path / "customers.csv").write_text(capsys.readouterr().out, "utf-8")

    call_command("import", "brightside", "customers", str(file))

    assert contacts_of(cleaners) == {ALICE.phone: True, ALICE.email: True, BRUNO.phone: False}


def test_a_recap_that_is_queued_during_a_merge_still_leaves(clinic, mailoutbox):
    merge(clinic, book_at(clinic, "2027-03-04 09:00"), book_at(clinic, "2027-03-04 10:00", contact=BRUNO))

    while run_due_jobs():
        pass

    assert {ALICE.email, BRUNO.email} <= {address for each in mailoutbox for address in each.to}
