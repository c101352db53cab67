"""The words of each kind of message. A placeholder is a name in braces, and is only ever replaced by text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bookings.models.messages import Kind, MessageWording

PLACEHOLDERS = {
    "name": gettext_lazy("the customer's name"),
    "business": gettext_lazy("your business's name"),
    "phone": gettext_lazy("your business's phone number"),
    "service": gettext_lazy("the service, unless you leave it out"),
    "when": gettext_lazy("the day and time, or the rhythm of a recurring booking"),
    "technician": gettext_lazy("who does the visit"),
    "address": gettext_lazy("where it takes place"),
    "price": gettext_lazy("the price"),
    "reference": gettext_lazy("the booking's reference"),
    "link": gettext_lazy("the customer's private link"),
    "deadline": gettext_lazy("when a waitlist offer ends"),
}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_BRACES = re.compile(r"\{+[^{}]*\}+|[{}]")


@dataclass(frozen=True)
class Phrases:
    subject: str
    opening: str
    sms: str

    def reworded(self, own: MessageWording | None) -> "Phrases":
        if own is None:
            return self
        return Phrases(own.subject or self.subject, own.opening or self.opening, own.sms or self.sms)


def fill(text: str, values: Mapping[str, str]) -> str:
    """One pass, so a value that looks like a placeholder stays as it is. Brackets round an empty one go with it."""
    text = re.sub(r" ?\(\{(\w+)\}\)", lambda found: found[0] if values.get(found[1]) else "", text)
    if not values.get("name"):
        text = text.replace(" {name},", ",")
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], ""), text).strip()


def placeholders_of(kind: Kind) -> list[str]:
    """Those that this kind of message has a value for."""
    lacking = {Kind.OFFER: (), Kind.WAITING: ("deadline", "price")}.get(kind, ("deadline",))
    return [name for name in PLACEHOLDERS if name not in lacking]


def unknown_placeholders(text: str, kind: Kind) -> list[str]:
    return [found for found in _BRACES.findall(text) if found[1:-1] not in placeholders_of(kind)]


def standard_phrases(kind: Kind) -> Phrases:
    """In the active language."""
    subject, opening, sms = _STANDARD[kind]
    greeting = _("Hello,") if kind is Kind.CODE else _("Hello {name},")
    return Phrases(str(subject), f"{greeting}\n\n{opening}", str(sms))


_STANDARD = {
    Kind.RECAP: (
        gettext_lazy("Appointment confirmed: {when}"),
        gettext_lazy("Your appointment is confirmed."),
        gettext_lazy("{business}: your appointment ({service}) is confirmed for {when}. Details: {link}"),
    ),
    Kind.CHANGE: (
        gettext_lazy("Appointment changed: {when}"),
        gettext_lazy("Your appointment has changed. Here are the new details."),
        gettext_lazy("{business}: your appointment ({service}) has changed: {when}, with {technician}. {link}"),
    ),
    Kind.AMENDMENT: (
        gettext_lazy("Appointment updated: {when}"),
        gettext_lazy("The details of your appointment have been updated."),
        gettext_lazy("{business}: the details of your appointment ({service}) on {when} have been updated. {link}"),
    ),
    Kind.CANCELLATION: (
        gettext_lazy("Appointment cancelled: {when}"),
        gettext_lazy("This appointment is cancelled."),
        gettext_lazy("{business}: your appointment ({service}) on {when} is cancelled."),
    ),
    Kind.REMINDER: (
        gettext_lazy("Reminder: your appointment on {when}"),
        gettext_lazy("This is a reminder of your coming appointment."),
        gettext_lazy(
            "{business}: a reminder of your appointment ({service}) on {when}. "
            "Reply 1 to confirm, 2 to move, 3 to cancel. Details: {link}"
        ),
    ),
    Kind.ON_THE_WAY: (
        gettext_lazy("On the way: {technician}"),
        gettext_lazy("We are on our way to your appointment."),
        gettext_lazy("{business}: we are on our way to your appointment ({technician})."),
    ),
    Kind.SERIES_RECAP: (
        gettext_lazy("Appointments confirmed: {when}"),
        gettext_lazy("Your regular appointments are confirmed."),
        gettext_lazy("{business}: your appointments ({service}) are confirmed: {when}. All the dates: {link}"),
    ),
    Kind.SERIES_CHANGE: (
        gettext_lazy("Appointments changed: {when}"),
        gettext_lazy("Your regular appointments have changed. Here are their dates and details."),
        gettext_lazy("{business}: your appointments ({service}) have changed: {when}. All the dates: {link}"),
    ),
    Kind.SERIES_CANCELLATION: (
        gettext_lazy("Regular appointments cancelled"),
        gettext_lazy("Your regular appointments are ending."),
        gettext_lazy("{business}: your regular appointments ({service}) are ending. Cancelled dates: {link}"),
    ),
    Kind.WAITING: (
        gettext_lazy("You are on the waitlist"),
        gettext_lazy("You are on our waitlist. We will tell you as soon as a slot that suits you opens."),
        gettext_lazy("{business}: you are on the waitlist ({service}). We will tell you when a slot opens. {link}"),
    ),
    Kind.OFFER: (
        gettext_lazy("A slot has opened: {when}"),
        gettext_lazy("A slot that you were waiting for has opened. We are keeping it for you until {deadline}."),
        gettext_lazy("{business}: a slot has opened on {when}. It is kept for you until {deadline}: {link}"),
    ),
    Kind.CODE: (
        gettext_lazy("Your verification code"),
        gettext_lazy("Here is your code. It lasts {minutes} minutes. If you did not ask for it, ignore this message."),
        gettext_lazy("{business}: your code is {code}. It lasts {minutes} minutes. Do not share it."),
    ),
}
