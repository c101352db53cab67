"""A correction to a booking or a series."""

from collections.abc import Mapping
from dataclasses import fields
from decimal import Decimal
from typing import Any

from rest_framework import serializers

from bookings.amendments import Amendment, Extra
from bookings.contacts import LANGUAGES

from .orders import AddressRequest, StaffOptions
from .strict import Answers, Choice, Money, Strict, Text


class SignedMoney(Money):
    def to_internal_value(self, data: Any) -> Decimal:
        if isinstance(data, str) and data.startswith("-"):
            return -super().to_internal_value(data[1:])
        return super().to_internal_value(data)


class ExtraRequest(Strict):
    label_ = Text()
    amount = SignedMoney(help_text="Before tax. Negative for a reduction.")

    def validate(self, attrs: dict[str, Any]) -> Extra:
        return Extra(**attrs)


class CustomerChangeRequest(Strict):
    """What is left out stays as it is. An empty string removes the phone number or the e-mail address."""

    name = Text(required=False)
    phone = Text(required=False, allow_blank=True)
    email = Text(required=False, allow_blank=True)
    language = Choice(LANGUAGES, required=False)


class AmendRequest(StaffOptions):
    """What is left out stays as it is."""

    staff_only = ("override", "notify", "extras")

    notes = Text(required=False, allow_blank=True)
    answers = Answers(required=False, help_text="They replace the answers to the same questions.")
    address = AddressRequest(required=False)
    customer = CustomerChangeRequest(required=False)
    extras = serializers.ListField(
        child=ExtraRequest(), required=False, help_text="Staff only. They replace the earlier extras."
    )
    expected_price = Money(required=False, help_text="Refused with `price_changed` unless this is the new price.")


def amendment_in(given: Mapping[str, Any]) -> Amendment:
    parts = {field.name: given[field.name] for field in fields(Amendment) if field.name in given}
    if "extras" in parts:
        parts["extras"] = tuple(parts["extras"])
    return Amendment(**parts, **given.get("customer", {}))
