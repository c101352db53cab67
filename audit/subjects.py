"""What the rows that entries speak of are called today. An entry holds only their ids, so erasure reaches these too."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from bookings import models
from bookings.models.accounts import Invitation
from bookings.models.calendars import OutsideCalendar
from bookings.models.webhooks import Webhook
from bookings.privacy.reasons import reasons_of
from bookings.tenancy import current_business_id

from .models import Entry

Namer = Callable[[Collection[int]], dict[int, str]]


def named(rows: Callable[[], QuerySet[Any]], name: Callable[[Any], str] = str) -> Namer:
    return lambda ids: {row.pk: name(row) for row in rows().filter(pk__in=ids)}


def _name_of(user: User) -> str:
    return user.get_full_name() or user.get_username()


def _members() -> QuerySet[models.Membership]:
    return models.Membership.objects.filter(business_id=current_business_id()).select_related("user")


def _customers(ids: Collection[int]) -> dict[int, str]:
    """A record that a merge has deleted goes by the name of the one that was kept."""
    names = named(models.Customer.objects.all)(ids)
    if gone := [pk for pk in ids if pk not in names]:
        merges = Entry.objects.filter(kind="customer.merged", data__duplicate_id__in=gone)
        kept = dict(merges.values_list("data__duplicate_id", "customer_id"))
        heirs = _customers(set(kept.values()))
        names |= {pk: heirs[heir] for pk, heir in kept.items() if heir in heirs}
    return names


# By the first half of a kind.
NAMERS: dict[str, Namer] = {
    "api_key": named(models.ApiKey.objects.all),
    "customer": _customers,
    "faq": named(models.Faq.objects.all),
    "invitation": named(Invitation.objects.all, lambda row: row.email),
    "member": named(_members, lambda row: _name_of(row.user)),
    "outside_calendar": named(lambda: OutsideCalendar.objects.only("name")),
    "postcode": named(models.Postcode.objects.all),
    "question": named(models.Question.objects.all),
    "room": named(models.Room.objects.all),
    "service": named(models.Service.objects.all),
    "technician": named(models.Technician.objects.all),
    "webhook": named(lambda: Webhook.objects.only("label")),
}
_USERS = named(User.objects.all, _name_of)


@dataclass(frozen=True)
class Lookups:
    """Each is empty for an entry whose row has gone, or that has none."""

    subject: str
    currency: str
    reason: str


def look_up(entries: Sequence[Entry]) -> list[Lookups]:
    """For each entry, with one query a table. Needs a scope."""
    wanted: dict[Namer, set[int]] = defaultdict(set)
    subjects = list(map(_subject_of, entries))
    for namer, pk in filter(None, subjects):
        wanted[namer].add(pk)
    names = {namer: namer(ids) for namer, ids in wanted.items()}
    currencies = _currencies(str(each.data.get("reference", "")) for each in entries)
    reasons = reasons_of(each.event_id for each in entries if "override" in each.data)
    return [
        Lookups(
            subject=names[subject[0]].get(subject[1], "") if subject else "",
            currency=currencies.get(str(entry.data.get("reference")), ""),
            reason=reasons.get(entry.event_id, ""),
        )
        for entry, subject in zip(entries, subjects, strict=True)
    ]


def _subject_of(entry: Entry) -> tuple[Namer, int] | None:
    subject = entry.kind.partition(".")[0]
    if subject == "member" and "user_id" in entry.data:
        return _USERS, entry.data["user_id"]
    if subject in NAMERS and entry.subject_id:
        return NAMERS[subject], entry.subject_id
    return (NAMERS["customer"], entry.customer_id) if entry.customer_id else None


def _currencies(references: Iterable[str]) -> dict[str, str]:
    """The business may have changed its own since."""
    wanted = set(references) - {""}
    tables = (models.Series, models.Booking)
    rows = (table.objects.filter(reference__in=wanted).values_list("reference", "currency") for table in tables)
    return dict(pair for pairs in rows for pair in pairs)
