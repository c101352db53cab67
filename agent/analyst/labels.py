"""What the built-in questions' columns and coded values are called."""

from collections.abc import Mapping

from django.utils.dates import WEEKDAYS
from django.utils.translation import pgettext_lazy

from audit.titles import CHANNELS
from bookings import wording
from bookings.models import Booking, WaitlistEntry
from bookings.models.payments import Payment
from bookings.scheduling.catalogue import Catalogue

_COLUMNS = {
    "amount": pgettext_lazy("column", "amount"),
    "area": pgettext_lazy("column", "postcode"),
    "bookings": pgettext_lazy("column", "bookings"),
    "cancellations": pgettext_lazy("column", "cancellations"),
    "channel": pgettext_lazy("column", "channel"),
    "currency": pgettext_lazy("column", "currency"),
    "customers": pgettext_lazy("column", "customers"),
    "day": pgettext_lazy("column", "day"),
    "days": pgettext_lazy("column", "days"),
    "entries": pgettext_lazy("column", "entries"),
    "hour": pgettext_lazy("column", "hour"),
    "hours": pgettext_lazy("column", "hours"),
    "local_start": pgettext_lazy("column", "start"),
    "method": pgettext_lazy("column", "payment method"),
    "month": pgettext_lazy("column", "month"),
    "no_shows": pgettext_lazy("column", "no-shows"),
    "payments": pgettext_lazy("column", "payments"),
    "percent": pgettext_lazy("column", "rate"),
    "price": pgettext_lazy("column", "price"),
    "quarter": pgettext_lazy("column", "quarter"),
    "reference": pgettext_lazy("column", "reference"),
    "refunds": pgettext_lazy("column", "refunds"),
    "revenue": pgettext_lazy("column", "revenue"),
    "service": pgettext_lazy("column", "service"),
    "status": pgettext_lazy("column", "status"),
    "week": pgettext_lazy("column", "week of"),
    "weekday": pgettext_lazy("column", "day of the week"),
    "year": pgettext_lazy("column", "year"),
}
_VALUES: Mapping[str, Mapping[str, object]] = {
    "status": dict(Booking.Status.choices + WaitlistEntry.Status.choices),
    "method": dict(Payment.Method.choices),
    "channel": {str(channel): title for channel, title in CHANNELS.items()},
    "weekday": {str(number + 1): name for number, name in WEEKDAYS.items()},
}


def column_label(column: str, catalogue: Catalogue) -> str:
    column = column.removesuffix("_key")
    return wording.technician_label(catalogue) if column == "technician" else str(_COLUMNS.get(column, column))


def value_label(column: str, value: str, catalogue: Catalogue) -> str:
    match column:
        case "technician_key":
            return catalogue.technician_by_key[value].name
        case "service_key":
            return wording.text(catalogue.service_by_key[value].name)
    return str(_VALUES.get(column, {}).get(value, value))
