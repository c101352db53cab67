"""Ties a request to a customer's record."""

from django.db.models import Q
from django.utils.translation import gettext as _

from bookings.contacts import Contact, PostalAddress, name_key
from bookings.errors import Invalid, NotOnline
from bookings.models import Address, Customer
from bookings.scheduling.travel import postcode_key

from .desk import Desk


def match_customer(desk: Desk, contact: Contact) -> Customer | None:
    """The same name with the same phone or e-mail address. `contact` has been cleaned."""
    if contact.customer_id is None:
        given = [(column, value) for column in ("phone", "email") if (value := getattr(contact, column))]
        reached = Q(*given, _connector=Q.OR)
        customer = Customer.objects.filter(reached, name_key=name_key(contact.name)).order_by("id").first()
    else:
        allowed = desk.actor.is_staff or contact.customer_id in desk.actor.customer_ids
        customer = Customer.objects.filter(pk=contact.customer_id).first() if allowed else None
        if customer is None:
            raise Invalid({"customer": _("There is no such customer.")})
    if customer and customer.blocked and not desk.actor.is_staff:
        raise NotOnline
    return customer


def record_customer(desk: Desk, known: Customer | None, contact: Contact, address: PostalAddress | None) -> Customer:
    """Creates the customer if new. An existing record gains an address only from staff or its verified owner."""
    customer = known or Customer.objects.create(
        name=contact.name, phone=contact.phone, email=contact.email, language=contact.language
    )
    trusted = desk.actor.is_staff or customer.pk in desk.actor.customer_ids
    if address and (known is None or (trusted and not _has_address(customer, address))):
        Address.objects.create(customer=customer, line=address.line, postcode=address.postcode, city=address.city)
    return customer


def _has_address(customer: Customer, address: PostalAddress) -> bool:
    wanted = name_key(address.line), postcode_key(address.postcode)
    return any((name_key(each.line), postcode_key(each.postcode)) == wanted for each in customer.addresses.all())
