"""Writes a read-back: the words that the customer sees and the terms that a yes will carry out, from one source."""

import secrets
from dataclasses import replace
from datetime import datetime

from agent.language.when import When
from agent.replies import read_backs as words
from agent.state import Ask, Goal, ReadBack
from agent.turn import Turn
from bookings.orders import Move, Terms
from bookings.queries.series import Schedule
from bookings.records import BookingRecord

from .preferences import as_wish, recurrence_of


def read_back_visit(turn: Turn, start: datetime) -> Ask:
    draft, recurrence = turn.draft, recurrence_of(turn.draft)
    exceptions = {}
    if recurrence:
        preview = turn.repository.preview_series(turn.actor, draft.order, Schedule(start, recurrence))
        quote = preview.quote
        exceptions = {clash.day: None if draft.skips_clashes else clash.alternative for clash in preview.clashes}
    else:
        quote = turn.repository.quote(turn.actor, draft.order)
    read_back = ReadBack(
        id=_new_id(),
        goal=Goal.BOOK,
        terms=Terms(price=quote.price, minutes=quote.minutes),
        order=draft.order,
        contact=turn.contact,
        start=start,
        recurrence=recurrence,
        exceptions=exceptions,
    )
    return _arm(turn, read_back, words.visit(turn.catalogue, read_back, draft.order, quote))


def read_back_waitlist(turn: Turn) -> Ask:
    draft, when = turn.draft, turn.draft.when or When()
    wish = as_wish(when)
    if when.time:
        wish = replace(wish, earliest=when.time, latest=when.time, around=None)
    if wish.last_day and wish.last_day < turn.today:
        wish = replace(wish, first_day=None, last_day=None)
    read_back = ReadBack(
        id=_new_id(), goal=Goal.WAITLIST, terms=Terms(), order=draft.order, contact=turn.contact, wish=wish
    )
    quote = turn.repository.quote(turn.actor, draft.order)
    return _arm(turn, read_back, words.visit(turn.catalogue, read_back, draft.order, quote))


def read_back_move(turn: Turn, booking: BookingRecord, start: datetime) -> Ask:
    move, terms = Move(booking.reference, turn.draft.technician), Terms(sequence=booking.sequence)
    read_back = ReadBack(id=_new_id(), goal=Goal.MOVE, terms=terms, move=move, start=start)
    return _arm(turn, read_back, words.move(turn.catalogue, booking, start, move.technician))


def read_back_cancellation(turn: Turn, booking: BookingRecord) -> Ask:
    booking.check_cancellable(turn.actor, turn.now)
    late = booking.cancels_late(turn.catalogue, turn.actor, turn.now)
    terms = Terms(sequence=booking.sequence, late=late)
    read_back = ReadBack(id=_new_id(), goal=Goal.CANCEL, terms=terms, move=Move(booking.reference))
    return _arm(turn, read_back, words.cancellation(turn.catalogue, booking, late=late))


def _new_id() -> str:
    return secrets.token_hex(12)


def _arm(turn: Turn, read_back: ReadBack, text: str) -> Ask:
    turn.memory.read_back, turn.lead = read_back, text
    return Ask.CONFIRMATION
