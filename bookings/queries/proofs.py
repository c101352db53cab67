"""What a proved phone number or e-mail address opens. Sharing a customer's record opens nothing. All need a scope."""

from django.db.models import Q, QuerySet

from bookings.actors import Proof
from bookings.models import Booking, Customer, Series, WaitlistEntry
from bookings.models.customers import FurtherContact, kind_of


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


def _opened_by(proof: Proof) -> Q:
    return _made_with(proof.contact) | Q(tied=True, customer_id__in=proof.customer_ids)


def _made_with(contact: str) -> Q:
    return Q((f"contact_{kind_of(contact)}", contact)) if contact else Q(pk__in=[])
