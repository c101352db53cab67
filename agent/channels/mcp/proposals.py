"""Prepare fixes a change's terms and stores them; confirm carries out exactly those, once."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import TypeAdapter

from agent.channels.models import Proposal
from agent.dialogue.state import Goal, ReadBack
from agent.replies import read_backs
from agent.repository import DjangoBookingRepository
from bookings.contacts import Contact, clean_contact
from bookings.errors import NotFound, SlotTaken
from bookings.orders import TO_BOOK, Move, Order, Terms, check_audience, check_order, clean_instant
from bookings.outbox import set_timer
from bookings.queries.availability import free_slots, get_quote
from bookings.queries.bookings import get_booking
from bookings.records import BookingRecord
from bookings.tenancy import scope

from .access import Grant
from .expiry import EXPIRY

LASTS = timedelta(minutes=15)
_AS_JSON = TypeAdapter(ReadBack)


@dataclass(frozen=True)
class Prepared:
    token: str
    summary: str
    expires_at: datetime


def prepare_booking(grant: Grant, order: Order, start: datetime, contact: Contact) -> Prepared:
    catalogue = grant.catalogue
    contact = clean_contact(contact, country=catalogue.country, language=catalogue.language)
    checked = check_order(catalogue, order, grant.actor, TO_BOOK)
    check_audience(checked.service, grant.actor)
    order = Order(order.service, checked.answers, checked.address, checked.technician, checked.notes)
    quote = get_quote(catalogue.id, order, actor=grant.actor)
    terms, start = Terms(price=quote.price, minutes=quote.minutes).shown_by(catalogue), _free(grant, order, start)
    agreed = ReadBack(id=_new_token(), goal=Goal.BOOK, terms=terms, order=order, contact=contact, start=start)
    return _store(grant, agreed, read_backs.visit(catalogue, agreed, order, quote))


def prepare_move(grant: Grant, move: Move, start: datetime) -> Prepared:
    booking, start = get_booking(grant.catalogue.id, move.reference), _free(grant, move, start)
    terms = Terms(sequence=booking.sequence).shown_by(grant.catalogue)
    agreed = ReadBack(id=_new_token(), goal=Goal.MOVE, terms=terms, move=move, start=start)
    return _store(grant, agreed, read_backs.move(grant.catalogue, booking, start, move.technician))


def prepare_cancellation(grant: Grant, reference: str) -> Prepared:
    booking, now = get_booking(grant.catalogue.id, reference), timezone.now()
    booking.check_cancellable(grant.actor, now)
    late = booking.cancels_late(grant.catalogue, grant.actor, now)
    terms = Terms(sequence=booking.sequence, late=late).shown_by(grant.catalogue)
    agreed = ReadBack(id=_new_token(), goal=Goal.CANCEL, terms=terms, move=Move(reference))
    return _store(grant, agreed, read_backs.cancellation(grant.catalogue, booking, late=late))


def confirm(grant: Grant, token: str) -> BookingRecord:
    """The token is the action's idempotency key, and its receipt outlives the proposal."""
    repository, actor = DjangoBookingRepository(grant.catalogue.id), grant.actor
    if done := repository.outcome(actor, token):
        return done
    with scope(grant.catalogue.id):
        live = Proposal.objects.filter(token=token, expires_at__gt=timezone.now())
        proposal = live.first() if token.isalnum() else None
    if proposal is None:
        raise NotFound(_("This proposal is unknown or has expired. Prepare it again."))
    agreed = _AS_JSON.validate_json(proposal.terms)
    if agreed.order and agreed.contact and agreed.start:
        return repository.book(actor, agreed.order, agreed.start, agreed.contact, agreed.terms, token)
    assert agreed.move is not None
    if agreed.start:
        return repository.move(actor, agreed.move, agreed.start, agreed.terms, token)
    return repository.cancel(actor, agreed.move.reference, agreed.terms, token)


def _free(grant: Grant, wanted: Order | Move, start: datetime) -> datetime:
    start = clean_instant(start)
    day = grant.catalogue.local_date(start)
    if all(slot.start != start for slot in free_slots(grant.catalogue.id, wanted, day, day, actor=grant.actor)):
        raise SlotTaken(_("This time is not available. Search again, and choose one of the times found."))
    return start


def _new_token() -> str:
    return secrets.token_hex(12)


def _store(grant: Grant, agreed: ReadBack, summary: str) -> Prepared:
    terms, expires_at = _AS_JSON.dump_json(agreed).decode(), timezone.now() + LASTS
    with scope(grant.catalogue.id):
        proposal = Proposal.objects.create(token=agreed.id, terms=terms, expires_at=expires_at)
        set_timer(EXPIRY.name, expires_at, proposal.pk)
    return Prepared(agreed.id, summary, expires_at)
