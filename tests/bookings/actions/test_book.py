import json
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal

import pytest

from bookings.actions.absences import add_extra_hours, add_time_off, remove_time_off
from bookings.actions.cancel import cancel
from bookings.actors import Proof
from bookings.contacts import Contact, PostalAddress
from bookings.errors import Forbidden, IdempotencyMismatch, Invalid, NotBookable, PriceChanged, SlotTaken
from bookings.models import Address, Booking, Customer, Event, Receipt
from bookings.orders import Order, Override, Terms
from bookings.queries.bookings import get_booking
from bookings.scheduling.refusals import WAIVABLE, Rule
from bookings.tenancy import scope
from tests import cast
from tests.cast import ALICE, BRUNO, CUSTOMER, SOFA, STAFF, at, book_at, workshop

FAR = PostalAddress("9 Prairie Rd", "78660")


def refusal(*arguments, **options):
    with pytest.raises((NotBookable, SlotTaken)) as raised:
        book_at(*arguments, **options)
    return raised.value.code, raised.value.reason


@pytest.mark.parametrize("times", [("09:00", "10:00"), ("10:00", "09:00")])
def test_adjacent_visits_both_book_in_either_order(times):
    business = workshop()
    assert [book_at(business, f"2027-03-02 {each}").status for each in times] == ["confirmed"] * 2


def test_a_buffer_blocks_and_the_grid_holds():
    business = workshop(service={"buffer_minutes": 30})
    book_at(business, "2027-03-02 10:00")
    assert refusal(business, "2027-03-02 11:00") == ("slot_taken", "overlap")
    assert refusal(business, "2027-03-02 11:45") == ("not_bookable", "grid")
    assert book_at(business, "2027-03-02 11:30").end == at(business, "2027-03-02 12:30")


@pytest.mark.parametrize(
    ("start", "order", "reason"),
    [
        ("2027-03-01 08:30", Order("kine-suivi"), "notice"),
        ("2027-06-01 10:00", cast.OSTEO, "horizon"),
        ("2027-03-04 11:30", cast.OSTEO, "hours"),
        ("2027-03-29 10:00", cast.OSTEO, "hours"),  # Easter Monday.
        ("2027-03-04 10:00:30", cast.OSTEO, "grid"),
        ("2027-03-04 10:00", Order("osteo", technician="claire"), "skills"),
        ("2027-03-04 10:00", Order("kine-bilan", {"ordonnance": False}), "prerequisite"),
    ],
)
def test_each_rule_refuses_with_its_own_reason(clinic, start, order, reason):
    assert refusal(clinic, start, order) == ("not_bookable", reason)


def test_three_practitioners_cannot_share_two_rooms(clinic):
    rooms = {book_at(clinic, "2027-03-02 10:00", Order("kine-suivi")).room for _ in range(2)}
    assert rooms == {"salle-1", "salle-2"}
    assert refusal(clinic, "2027-03-02 10:00") == ("slot_taken", "room")


def test_the_drive_must_fit_on_both_sides(cleaners):
    maya = replace(SOFA, technician="maya")
    book_at(cleaners, "2027-03-02 12:00", maya)  # Blocks until 13:30, and FAR is 58 minutes away.
    far = replace(maya, address=FAR)
    assert (
        refusal(cleaners, "2027-03-02 14:00", far)
        == refusal(cleaners, "2027-03-02 10:00", far)
        == ("slot_taken", "travel")
    )
    assert [book_at(cleaners, f"2027-03-02 {start}", far).technician for start in ("14:30", "09:30")] == ["maya"] * 2


def test_with_nobody_named_the_technician_who_drives_least_goes(cleaners):
    book_at(cleaners, "2027-03-02 08:00", replace(SOFA, address=FAR, technician="maya"), BRUNO)
    assert book_at(cleaners, "2027-03-02 09:30", replace(SOFA, address=FAR)).technician == "maya"
    assert (
        book_at(
            cleaners, "2027-03-03 09:30", replace(SOFA, address=FAR), Contact("C", email="c@example.com")
        ).technician
        == "diego"
    )


def test_a_returning_customer_gets_their_usual_technician():
    business = workshop(technicians=["ana", "bea"])
    book_at(business, "2027-03-02 09:00", Order("visit", technician="bea"))
    proven = replace(CUSTOMER, proof=Proof(ALICE.email))
    assert book_at(business, "2027-03-03 09:00", actor=proven).technician == "bea"
    assert book_at(business, "2027-03-05 09:00", actor=STAFF).technician == "bea"
    assert book_at(business, "2027-03-04 09:00", contact=BRUNO).technician == "ana"


def test_a_crew_takes_several_technicians_with_the_named_one_leading():
    business = workshop(technicians=["ana", "bea", "cleo"], service={"crew": 2})
    booking = book_at(business, "2027-03-02 09:00", Order("visit", technician="cleo"))
    assert get_booking(business.id, booking.reference).crew == ("cleo", "ana")
    assert refusal(business, "2027-03-02 09:30") == ("slot_taken", "overlap")


def test_time_off_closures_and_extra_hours_change_what_books(clinic):
    staff = {"business_id": clinic.id, "actor": STAFF}
    off = add_time_off(
        **staff, technician="elise", start=at(clinic, "2027-03-04 09:00"), end=at(clinic, "2027-03-04 10:15")
    )
    add_time_off(**staff, technician="", start=at(clinic, "2027-03-05 00:00"), end=at(clinic, "2027-03-06 00:00"))
    add_extra_hours(**staff, technician="elise", day=date(2027, 3, 7), opens=time(10, 15), closes=time(12))

    assert refusal(clinic, "2027-03-04 10:00") == ("slot_taken", "time_off")
    assert refusal(clinic, "2027-03-05 10:00") == ("not_bookable", "hours")
    assert book_at(clinic, "2027-03-07 10:45").technician == "elise"
    remove_time_off(**staff, time_off_id=off.pk)
    assert book_at(clinic, "2027-03-04 10:00").technician == "elise"


def test_staff_are_told_what_is_in_the_way_and_customers_are_not():
    business = workshop()
    first = book_at(business, "2027-03-02 10:00")
    with pytest.raises(SlotTaken, match=f"Ana is taken from 10:00 to 11:00 by booking {first.reference} .Alice Martin"):
        book_at(business, "2027-03-02 10:30", actor=STAFF, contact=BRUNO)
    with pytest.raises(SlotTaken, match=r"^This time is already taken\. Choose another\.$"):
        book_at(business, "2027-03-02 10:30", contact=BRUNO)


def test_staff_can_override_everything_but_an_overlap(cleaners, events):
    override = Override(reason="Flood", rules=WAIVABLE, price=Decimal(80), minutes=50)
    order = replace(SOFA, address=PostalAddress("1 Far Rd", "99999"), technician="maya")
    booking = book_at(cleaners, "2027-02-28 06:10", order, actor=STAFF, override=override)

    assert (str(booking.price), booking.end - booking.start) == ("80.00", timedelta(minutes=50))
    assert sum(line.amount for line in booking.quote.lines) == 80
    assert events(cleaners, "booking.created")[0].data["override"]["reason"] == "Flood"
    assert refusal(cleaners, "2027-02-28 06:30", order, actor=STAFF, override=override) == ("slot_taken", "overlap")


@pytest.mark.parametrize(
    ("actor", "override", "error"),
    [
        (CUSTOMER, Override(reason="Please", price=Decimal(0)), Forbidden),
        (STAFF, Override(reason=" ", rules=frozenset({Rule.HOURS})), Invalid),
        (STAFF, Override(reason="Busy", rules=frozenset({Rule.OVERLAP})), Invalid),
        (STAFF, Override(reason="Refund", price=Decimal(-1)), Invalid),
    ],
)
def test_an_override_needs_staff_a_reason_and_sense(clinic, actor, override, error):
    with pytest.raises(error):
        book_at(clinic, "2027-03-04 10:00", actor=actor, override=override)


def test_restricted_services_need_staff_or_proof():
    business = workshop(service={"audience": "existing_customers"})
    known = book_at(business, "2027-03-02 09:00", actor=STAFF).contact.customer_id
    assert refusal(business, "2027-03-02 10:00") == ("not_bookable", "existing_customers")
    proven = replace(CUSTOMER, proof=Proof(ALICE.email, frozenset({known}), is_customer=True))
    assert book_at(business, "2027-03-02 10:00", actor=proven).contact.customer_id == known

    business = workshop(service={"audience": "staff"})
    with pytest.raises(Invalid, match="no such service"):
        book_at(business, "2027-03-02 11:00", actor=proven)


def test_a_price_that_changed_since_it_was_shown_books_nothing(clinic):
    with pytest.raises(PriceChanged, match="€65"):
        book_at(clinic, "2027-03-04 10:00", terms=Terms(price=Decimal(60)))
    assert book_at(clinic, "2027-03-04 10:00", terms=Terms(price=Decimal(65)))


def test_the_same_key_gives_the_first_outcome_even_after_a_cancellation(clinic, cleaners):
    first = book_at(clinic, "2027-03-04 10:00", idempotency_key="k")
    cancel(business_id=clinic.id, actor=CUSTOMER, reference=first.reference)

    assert book_at(clinic, "2027-03-04 10:00", idempotency_key="k") == first
    with pytest.raises(IdempotencyMismatch):
        book_at(clinic, "2027-03-04 10:00", contact=BRUNO, idempotency_key="k")
    assert book_at(cleaners, "2027-03-04 10:00", idempotency_key="k").reference != first.reference
    with scope(clinic.id):
        assert Booking.objects.get().status == "cancelled"


def test_a_child_with_the_parents_address_is_another_customer(clinic):
    parent = book_at(clinic, "2027-03-04 09:00")
    child = book_at(clinic, "2027-03-04 10:00", contact=Contact("Léo Martin", "01 99 00 33 33", ALICE.email))
    assert child.contact.customer_id != parent.contact.customer_id
    assert get_booking(clinic.id, parent.reference) == parent


@pytest.mark.parametrize("phone", ["06 12 34 56 78", "06.12.34.56.78", "+33 (0)6 12 34 56 78", "0033612345678"])
def test_a_phone_number_is_stored_in_one_spelling(clinic, phone):
    assert book_at(clinic, "2027-03-04 09:00", contact=Contact("A", phone)).contact.phone == "+33612345678"


def test_bad_contact_details_are_named_by_field(clinic):
    with pytest.raises(Invalid) as raised:
        book_at(clinic, "2027-03-04 09:00", contact=Contact(" \x00", "06 12", "a@b"))
    assert set(raised.value.errors) == {"customer.name", "customer.phone", "customer.email"}


def test_an_unverified_form_neither_changes_nor_reveals_a_record(cleaners):
    first = book_at(cleaners, "2027-03-04 09:00")
    again = Contact("alice  MARTÍN", ALICE.phone, "other@example.com")
    second = book_at(cleaners, "2027-03-05 09:00", replace(SOFA, address=FAR), again)

    assert second.contact == replace(again, name="alice MARTÍN", language="en", customer_id=first.contact.customer_id)
    with scope(cleaners.id):
        assert list(Customer.objects.values_list("name", "email")) == [(ALICE.name, ALICE.email)]
        assert Address.objects.get().postcode == "78704"
    with pytest.raises(Invalid):
        book_at(cleaners, "2027-03-08 09:00", contact=replace(BRUNO, customer_id=first.contact.customer_id))


def test_a_blocked_customer_can_be_booked_only_by_staff(clinic):
    book_at(clinic, "2027-03-04 09:00")
    with scope(clinic.id):
        Customer.objects.update(blocked=True)
    assert refusal(clinic, "2027-03-04 10:00") == ("not_bookable", "contact_office")
    assert book_at(clinic, "2027-03-04 10:00", actor=STAFF)


def test_events_and_receipts_hold_no_personal_value(cleaners):
    book_at(cleaners, "2027-03-04 09:00", replace(SOFA, notes="Door code 4711"), idempotency_key="k")
    with scope(cleaners.id):
        stored = json.dumps([*Event.objects.values(), *Receipt.objects.values()], default=str)
    assert "booking.created" in stored
    assert [value for value in ("Alice", ALICE.phone, ALICE.email, "Marigold", "Door code") if value in stored] == []
