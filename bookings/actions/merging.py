"""Makes one customer of two records of the same person."""

from typing import Any

from django.utils.translation import gettext as _

from bookings.actors import Actor
from bookings.contacts import name_key
from bookings.errors import Invalid, NotFound
from bookings.models import Customer
from bookings.scheduling.travel import postcode_key

from .desk import locked_calendar


def merge_customers(*, business_id: int, actor: Actor, keep_id: int, duplicate_id: int) -> None:
    """Everything of the duplicate's passes to the record that is kept; a detail that differs goes into its notes."""
    actor.require_staff()
    if keep_id == duplicate_id:
        raise Invalid({"duplicate": _("Choose two different customers.")})
    # Under the lock, so that no booking is being made for the record that goes.
    with locked_calendar(business_id, actor) as desk:
        rows = Customer.objects.select_for_update().in_bulk([keep_id, duplicate_id])
        if len(rows) < 2:
            raise NotFound
        kept, duplicate = rows[keep_id], rows[duplicate_id]
        _absorb_details(kept, duplicate)
        _drop_repeated_addresses(kept, duplicate)
        relations: list[Any] = [field for field in Customer._meta.get_fields(include_hidden=True) if field.one_to_many]
        for relation in relations:
            column = relation.field.name
            relation.related_model._default_manager.filter(**{column: duplicate}).update(**{column: kept})
        duplicate.delete()
        desk.emit("customer.merged", keep_id, customer_id=keep_id, duplicate_id=duplicate_id)


def _absorb_details(kept: Customer, duplicate: Customer) -> None:
    differing = [duplicate.name] if duplicate.name_key != kept.name_key else []
    for column in ("phone", "email", "birth_date"):
        own, other = getattr(kept, column), getattr(duplicate, column)
        if not own:
            setattr(kept, column, other)
        elif other and other != own:
            differing.append(str(other))
    also = _("Also on record: %(details)s") % {"details": ", ".join(differing)} if differing else ""
    kept.notes = _joined(kept.notes, duplicate.notes, also)
    kept.blocked |= duplicate.blocked
    kept.created_at = min(kept.created_at, duplicate.created_at)
    kept.save()


def _drop_repeated_addresses(kept: Customer, duplicate: Customer) -> None:
    known = {(name_key(each.line), postcode_key(each.postcode)): each for each in kept.addresses.all()}
    for address in duplicate.addresses.all():
        if same := known.get((name_key(address.line), postcode_key(address.postcode))):
            same.access_notes = _joined(same.access_notes, address.access_notes)
            same.city = same.city or address.city
            same.save()
            address.delete()


def _joined(*notes: str) -> str:
    return "\n".join(dict.fromkeys(filter(None, notes)))
