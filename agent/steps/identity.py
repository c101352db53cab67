"""Asks for proof of who the customer is, and uses what that proof opens."""

from agent.state import Ask
from agent.tools.own_bookings import request_code
from agent.turn import Turn
from bookings.contacts import name_key


def ask_for_proof(turn: Turn) -> Ask:
    """Nothing here depends on whether such a customer exists."""
    identity, customer = turn.memory.identity, turn.memory.customer
    if identity.verified:
        identity.verification, identity.verified = "", False
    if not identity.codes_sent and (turn.reading.email or turn.reading.phone) and (customer.email or customer.phone):
        request_code(turn, customer.email or customer.phone)
    return turn.closing or (Ask.CODE if identity.verification else Ask.IDENTITY)


def fill_in_from_history(turn: Turn) -> None:
    """Once a request, a verified customer is spared the details that we have. The read-back shows them all."""
    customer, draft = turn.memory.customer, turn.draft
    if draft.knows_history or turn.proof is None:
        return
    draft.knows_history = True
    history = turn.repository.bookings((), turn.proof)
    if customer.name:
        history = [each for each in history if name_key(each.contact.name) == name_key(customer.name)]
    # A parent's contact may cover several people, and then we ask whom the visit is for.
    if len({name_key(each.contact.name) for each in history}) != 1:
        return
    latest = history[-1].contact
    customer.name = customer.name or latest.name
    customer.phone, customer.email = customer.phone or latest.phone, customer.email or latest.email
    address = next((each.address for each in reversed(history) if each.address), None)
    is_needed = turn.service and turn.service.at_customer and not (draft.line or draft.postcode)
    if address and is_needed and turn.catalogue.travel.point(address.postcode):
        draft.line, draft.postcode, draft.city = address.line, address.postcode, address.city
