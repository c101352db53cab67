"""Finds people from what a receptionist types: part of a name, a phone number in any spelling, or an e-mail address."""

import re

from django.db.models import Q, QuerySet

from bookings.contacts import name_key, one_line, parse_phone
from bookings.models import Customer

SHORTEST_PART_OF_A_NUMBER = 4


def customers_matching(text: str, country: str) -> QuerySet[Customer]:
    """Needs a scope."""
    text = one_line(text)[:200]
    if "@" in text:
        return Customer.objects.filter(email__contains=text.lower())
    if digits := phone_digits(text, country):
        return Customer.objects.filter(phone__contains=digits)
    words = name_key(text).split()
    if not words:
        return Customer.objects.none()
    return Customer.objects.filter(*(Q(name_key__contains=word) for word in words))


def phone_digits(text: str, country: str) -> str:
    """What a stored number must contain, or nothing if the text is not a phone number or part of one."""
    if not re.fullmatch(r"[0-9\s+()./-]+", text):
        return ""
    digits = re.sub(r"\D", "", text.replace("(0)", ""))
    if len(digits) < SHORTEST_PART_OF_A_NUMBER:
        return ""
    # A stored number has no trunk or international prefix.
    return parse_phone(text, country) or re.sub("^0{1,2}", "", digits)


def likely_duplicates(customer: Customer) -> QuerySet[Customer]:
    """Others with the same name, phone or e-mail address. Relatives are among them, so a person must decide."""
    shared = [(column, value) for column in ("name_key", "phone", "email") if (value := getattr(customer, column))]
    return Customer.objects.filter(Q(*shared, _connector=Q.OR)).exclude(pk=customer.pk)
