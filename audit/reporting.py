"""The trail's share of reports and of a customer's export."""

from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from bookings.privacy.holders import HOLDERS, Holder
from bookings.privacy.person import Person
from bookings.reports.kinds import SEALS

from .chain import chain_head
from .models import Entry
from .titles import TITLES
from .writing import write_due_entries


def _head(business_id: int) -> str:
    write_due_entries(business_id)
    return str(chain_head(business_id))


def _entries_about(person: Person) -> list[Any]:
    about = Q(customer_id=person.customer.pk) | Q(booking_id__in=[booking.pk for booking in person.bookings])
    return list(Entry.objects.filter(about).order_by("number").values("at", "kind", "actor_kind", "channel", "data"))


def register() -> None:
    SEALS.append(_head)
    HOLDERS["audit_trail"] = Holder(export=_entries_about)
    TITLES.update(
        {
            "customer.erased": _("Customer's personal data erased"),
            "customer.exported": _("Customer's personal data exported"),
            "report.exported": _("Report exported"),
            "report.retried": _("Report sent again"),
            "report_schedule.changed": _("Times of reports changed"),
            "retention.changed": _("Retention periods changed"),
            "retention.applied": _("Old records removed"),
        }
    )
