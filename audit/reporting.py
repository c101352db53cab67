"""The trail's share of reports and of a customer's export."""

from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from bookings.privacy.holders import HOLDERS, Holder
from bookings.privacy.person import Person
from bookings.privacy.reasons import reasons_of
from bookings.reports.kinds import SEALS

from .chain import chain_head
from .models import Entry
from .titles import TITLES
from .writing import write_due_entries


def _head(business_id: int) -> str:
    write_due_entries(business_id)
    return str(chain_head(business_id))


def _entries_about(person: Person) -> list[Any]:
    """Not those of somebody else's booking or series on the same record."""
    references = [each.reference for each in person.requests]
    of_theirs = ~Q(data__has_key="reference") | Q(data__reference__in=references)
    about = Q(of_theirs, customer_id=person.customer.pk, booking_id=None)
    entries = Entry.objects.filter(about | Q(booking_id__in=[booking.pk for booking in person.bookings]))
    rows: list[Any] = list(entries.order_by("number").values("event_id", "at", "kind", "actor_kind", "channel", "data"))
    reasons = reasons_of(row["event_id"] for row in rows)
    for row in rows:
        if reason := reasons.get(row.pop("event_id")):
            row["data"]["override"]["reason"] = reason
    return rows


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
