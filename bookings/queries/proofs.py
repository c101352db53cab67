"""What a proved phone number or e-mail address opens. Sharing a customer's record opens nothing. All need a scope."""

from collections.abc import Collection
from dataclasses import replace

from django.db.models import Q, QuerySet

from bookings.actors import Proof
from bookings.contacts import Contact
from bookings.models import Booking, Customer, Series, WaitlistEntry
from bookings.models.customers import FurtherContact, kind_of
from bookings.records import BookingRecord


def proof_for(contact: str) -> Proof:
    """For a contact that has been proved."""
    customer_ids = frozenset(customers_trusting(contact).values_list("id", flat=True))
    return Proof(contact, customer_ids, bool(customer_ids) or Booking.objects.filter(_made_with(contact)).exists())


def customers_trusting(contact: str) -> QuerySet[Customer]:
    """The records on which staff entered or confirmed this contact."""
    kind = kind_of(contact)
    main = Customer.objects.filter(**{kind: contact, f"{kind}_unconfirmed": False}).values("id")
    further = FurtherContact.objects.filter(value=contact, unconfirmed=False).values("customer_id")
    return Customer.objects.filter(pk__in=main.union(further)) if contact else Customer.objects.none()


def is_known(contact: str) -> bool:
    """Whether proving it would open anything."""
    made_with = _made_with(contact)
    return (
        proof_for(contact).is_customer
        or Series.objects.filter(made_with).exists()
        or WaitlistEntry.objects.filter(made_with).exists()
    )


def proven_bookings(proof: Proof) -> QuerySet[Booking]:
    return Booking.objects.filter(_opened_by(proof))


def proven_series(proof: Proof) -> QuerySet[Series]:
    return Series.objects.filter(_opened_by(proof))


def proven_waits(proof: Proof) -> QuerySet[WaitlistEntry]:
    return WaitlistEntry.objects.filter(_made_with(proof.contact))


def own_requests(customer: Customer) -> Q:
    """Among a record's bookings or series, those that staff tied to it or that gave no contact foreign to it."""
    known = ["", *(each.value for each in customer.contacts)]
    return Q(customer=customer) & (Q(tied=True) | Q(contact_phone__in=known, contact_email__in=known))


def own_among(booking_ids: Collection[int]) -> set[int]:
    """`own_requests`, for bookings of any customers."""
    rows = Booking.objects.filter(pk__in=booking_ids).select_related("customer")
    return {
        row.pk
        for row in rows.prefetch_related("customer__further_contacts")
        if row.tied or {row.contact_phone, row.contact_email} <= {"", *(each.value for each in row.customer.contacts)}
    }


def contacts_given(customer: Customer) -> list[str]:
    """Those that came with the record's bookings and are not on it: the customer's new ones, or a stranger's."""
    pairs = Booking.objects.filter(customer=customer, tied=False).values_list("contact_phone", "contact_email")
    known = {"", *(each.value for each in customer.contacts)}
    return sorted({value for pair in pairs.distinct() for value in pair} - known)


def with_trusted_contact(proof: Proof, found: list[BookingRecord]) -> list[BookingRecord]:
    """For filling in a new booking. Anybody can give this person's number beside an e-mail address of their own."""
    trusted = {proof.contact}
    for customer in Customer.objects.filter(pk__in=proof.customer_ids).prefetch_related("further_contacts"):
        trusted.update(each.value for each in customer.contacts if not each.unconfirmed)

    def kept(contact: Contact) -> Contact:
        phone, email = (value if value in trusted else "" for value in (contact.phone, contact.email))
        return replace(contact, phone=phone, email=email)

    return [replace(each, contact=kept(each.contact)) for each in found]


def _opened_by(proof: Proof) -> Q:
    return _made_with(proof.contact) | Q(tied=True, customer_id__in=proof.customer_ids)


def _made_with(contact: str) -> Q:
    return Q((f"contact_{kind_of(contact)}", contact)) if contact else Q(pk__in=[])
