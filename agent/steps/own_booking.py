"""The way to an existing booking: proof, which one, then show it, send it, move it or cancel it."""

from dataclasses import replace

from django.utils.translation import gettext as _

from agent.replies import outcomes
from agent.state import Ask, Draft, Goal
from agent.turn import Turn
from bookings.records import BookingRecord
from bookings.scheduling.answers import clean_answer
from bookings.scheduling.refusals import Flaw

from .identity import ask_for_proof
from .new_visit import advance_new_visit
from .preferences import names_days, names_hours
from .read_backs import read_back_cancellation, read_back_move
from .search import search

MOST_LISTED = 5
MOST_RECAPS = 3


def advance_own_booking(turn: Turn) -> Ask:
    draft, reachable = turn.draft, turn.reachable_bookings()
    if draft.goal is Goal.REBOOK:
        return _rebook(turn, reachable)
    upcoming = [each for each in reachable if each.status == "confirmed" and each.end > turn.now]
    named = [each for each in reachable if each.reference == draft.target]
    if not (upcoming or named) and turn.proof is None:
        return ask_for_proof(turn)
    if draft.goal is Goal.FIND or not (upcoming or named):
        past = [each for each in reachable if each.status != "cancelled" and each.end <= turn.now]
        turn.say(outcomes.history(turn.catalogue, named or upcoming[:MOST_LISTED], past[-1] if past else None))
        turn.finish()
        return Ask.ANYTHING
    meant = named or _described(turn, upcoming)
    if len(meant) > 1:
        draft.listed = {each.reference: each.start for each in meant[:MOST_LISTED]}
        turn.listed = meant[:MOST_LISTED]
        return Ask.BOOKING
    if draft.target != turn.before.draft.target or not draft.target:
        _set_apart_from(turn, meant[0])
    draft.target = meant[0].reference
    return _act_on(turn, meant[0])


def _described(turn: Turn, upcoming: list[BookingRecord]) -> list[BookingRecord]:
    """Those that fit the reference, the service or the day that the customer mentioned, if any do."""
    when, text = turn.draft.when, turn.incoming.text.upper()
    for fitting in (
        [each for each in upcoming if each.reference.upper() in text],
        [each for each in upcoming if each.service in turn.reading.service.keys],
    ):
        upcoming = fitting or upcoming
    return [each for each in upcoming if when and names_days(when) and when.allows(turn.local(each.start))] or upcoming


def _set_apart_from(turn: Turn, booking: BookingRecord) -> None:
    """In "move my Thursday visit to Friday", Thursday says which visit and not where to."""
    draft, start = turn.draft, turn.local(booking.start)
    when = draft.when
    if when and len(when.weekdays) > 1:
        draft.when = replace(when, weekdays=when.weekdays - {start.weekday()})
    elif when and when.allows(start) and (when.date or when.time):
        draft.when = None
    elif when and names_hours(when) and not names_days(when):
        draft.when = replace(when, date=start.date())
    draft.passed = [booking.start]


def _act_on(turn: Turn, booking: BookingRecord) -> Ask:
    draft = turn.draft
    if draft.goal is Goal.RECAP:
        return _resend_recap(turn, booking)
    if booking.status == "cancelled":
        turn.say(_("This booking is already cancelled."))
        turn.finish()
        return Ask.ANYTHING
    if draft.goal is Goal.CANCEL:
        return read_back_cancellation(turn, booking)
    booking.check_movable(turn.catalogue, turn.actor, turn.now)
    turn.listed = [booking]
    if draft.when is None:
        return Ask.WHEN
    if draft.chosen:
        return read_back_move(turn, booking, draft.chosen)
    if not draft.offered:
        search(turn)
    if draft.offered:
        return Ask.CHOICE
    turn.say(_("I'm sorry, I found no other free time for this booking."))
    return Ask.PERSON


def _resend_recap(turn: Turn, booking: BookingRecord) -> Ask:
    identity = turn.memory.identity
    if identity.recaps_sent >= MOST_RECAPS:
        turn.say(_("I have already sent it several times."))
    else:
        identity.recaps_sent += 1
        turn.repository.resend_recap(turn.actor, booking)
        turn.say(_("I am sending the recap again, to the contact details given with the booking."))
    turn.say(outcomes.history(turn.catalogue, [booking], None))
    turn.finish()
    return Ask.ANYTHING


def _rebook(turn: Turn, reachable: list[BookingRecord]) -> Ask:
    """A token opens one booking, which can be had again; a customer's history needs a code."""
    if not reachable and turn.proof is None:
        return ask_for_proof(turn)
    catalogue, before = turn.catalogue, turn.draft
    offered = {service.key for service in catalogue.public_services}
    had = [each for each in reachable if each.status != "cancelled" and each.service in offered]
    last = next((each for each in reversed(had) if each.start <= turn.now), had[-1] if had else None)
    draft = turn.memory.draft = Draft(begun=True, when=before.when, notes=before.notes, technician=before.technician)
    if last is None:
        turn.say(_("I found no earlier visit to go by."))
        return advance_new_visit(turn)
    service, customer = catalogue.service_by_key[last.service], turn.memory.customer
    # A prerequisite, such as a prescription, is asked for each time.
    answers = {
        each.key: clean_answer(each, last.answers.get(each.key)) for each in service.questions if not each.refusal
    }
    draft.service = service.key
    draft.answers = {key: value for key, value in answers.items() if not isinstance(value, Flaw)}
    if any(each.key == last.technician for each in catalogue.technicians_for(service)):
        draft.technician = draft.technician or last.technician
    if last.address and catalogue.travel.point(last.address.postcode):
        draft.line, draft.postcode, draft.city = last.address.line, last.address.postcode, last.address.city
    customer.name = customer.name or last.contact.name
    customer.phone, customer.email = customer.phone or last.contact.phone, customer.email or last.contact.email
    return advance_new_visit(turn)
