"""Tools about a customer's existing bookings, and the proofs that open them."""

from typing import Literal

from django.utils.translation import gettext as _

from agent.state import Ask, Draft, Goal
from agent.turn import Turn
from bookings.contacts import parse_email
from bookings.errors import Invalid

from .registry import LookUp, Refusal, tool

MOST_CODES = 5


@tool
def manage_booking(turn: Turn, action: Literal["find", "move", "cancel", "recap", "rebook"]) -> str:
    """Call when the customer wants to see, move or cancel an existing booking, or have its recap sent again.

    "rebook" is for "same as last time". Code checks who they are and reads any change back before making it.
    Example: "I need to push my appointment to Friday" -> manage_booking(action="move"), then find_slots().
    """
    before = turn.draft
    if before.goal is not Goal(action):
        turn.memory.draft = Draft(goal=Goal(action), begun=True, target=before.target)
        if action == "rebook":
            turn.draft.target, turn.draft.when = "", before.when
    turn.awaited = None
    return "Noted. The customer will be asked for whatever is missing."


@tool
def list_bookings(turn: Turn) -> str:
    """Look up the upcoming bookings that this customer has proved to be theirs, to tell which one they mean."""
    upcoming = [each for each in turn.reachable_bookings() if each.status == "confirmed" and each.end > turn.now]
    lines = [f"{each.reference}: {each.service}, {turn.local(each.start):%A %Y-%m-%dT%H:%M}" for each in upcoming[:10]]
    return LookUp("; ".join(lines) or "None has been proved yet. Call manage_booking, and code will ask for proof.")


@tool
def choose_booking(turn: Turn, reference: str) -> str:
    """Call when the customer says which of their listed bookings they mean. `reference` is from that list."""
    if turn.draft.goal.is_new_visit:
        raise Refusal("no_request", "Call manage_booking first.")
    if all(each.reference != reference for each in turn.reachable_bookings()):
        raise Refusal("not_theirs", "This customer has proved no such booking. Call list_bookings, or nothing.")
    turn.draft.target = reference
    turn.draft.forget_slots()
    return "Chosen."


@tool
def open_private_link(turn: Turn) -> str:
    """Call when the message holds the private link or token from a booking's recap. It proves that one booking."""
    if not turn.reading.tokens:
        raise Refusal("not_said", "The message holds no private link. Go on without this call.")
    reference = turn.repository.reference_for(turn.reading.tokens)
    if not reference:
        turn.say(_("That link does not open any booking."))
        return "It opens nothing. The customer will be told."
    if reference not in turn.memory.identity.references:
        turn.memory.identity.references.append(reference)
    if turn.draft.goal.is_new_visit and not turn.draft.service:
        turn.memory.draft = Draft(goal=Goal.FIND, begun=True)
    if not turn.draft.goal.is_new_visit:
        turn.draft.target = reference
    return "The booking is proved."


@tool
def send_code(turn: Turn) -> str:
    """Call when the customer, asked who they are, gives their e-mail address or phone number, or wants a new code."""
    reading, customer = turn.reading, turn.memory.customer
    if turn.before.asking not in (Ask.IDENTITY, Ask.CODE):
        raise Refusal("not_asked", "No proof was asked for. Call manage_booking if it is about an existing booking.")
    given = parse_email(reading.email) or (reading.phone and reading.phone.number)
    if not (contact := given or customer.email or customer.phone):
        raise Refusal("not_said", "The message holds no e-mail address or phone number. The customer will be asked.")
    request_code(turn, contact)
    return "A code is sent if that contact is on record. You are not told whether it is."


def request_code(turn: Turn, contact: str) -> None:
    identity = turn.memory.identity
    if identity.codes_sent >= MOST_CODES:
        turn.say(_("I cannot send any more codes in this conversation."))
        turn.closing = Ask.PERSON
        return
    identity.verification = turn.repository.request_code(turn.actor, contact, turn.memory.language)
    identity.codes_sent, identity.verified = identity.codes_sent + 1, False
    turn.say(_("If these details match our records, a six-digit code is on its way to you. It lasts ten minutes."))
    if "@" not in contact:
        turn.say(_("If nothing arrives, give me the e-mail address that you booked with."))


@tool
def check_code(turn: Turn) -> str:
    """Call when the customer gives the six-digit code that was sent to them. Code reads it from the message."""
    identity, code = turn.memory.identity, turn.reading.code
    if not code:
        raise Refusal("not_said", "No code is awaited, or the message holds none. Go on without this call.")
    # One try a message, however often a planner calls.
    turn.reading.code = ""
    try:
        turn.proof = turn.repository.check_code(turn.actor, identity.verification, code)
    except Invalid as wrong:
        turn.answer(wrong.message)
        return "It is wrong. The customer will be asked again."
    identity.verified = True
    turn.say(_("Thank you, that is the right code."))
    return "The customer is verified."
