"""So that a customer's page promises only the messages that can leave."""

from django import template

from bookings.contacts import Contact
from bookings.links import private_url
from bookings.messaging.folder import has_mail_server
from bookings.messaging.reach import can_reach
from bookings.messaging.sms import can_send_sms
from bookings.scheduling.catalogue import Catalogue

register = template.Library()
register.simple_tag(has_mail_server)
register.simple_tag(private_url)


@register.simple_tag
def sends_texts(catalogue: Catalogue) -> bool:
    return can_send_sms(catalogue.id)


@register.simple_tag
def way_to(catalogue: Catalogue, contact: Contact) -> str:
    """It is "email", "sms", or empty when no message can reach them."""
    if can_reach(catalogue.id, email=contact.email):
        return "email"
    return "sms" if can_reach(catalogue.id, phone=contact.phone) else ""
