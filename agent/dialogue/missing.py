"""The first thing that a request still lacks."""

from bookings.actors import Channel
from bookings.scheduling.catalogue import Audience, Question

from .preferences import weekdays_in
from .state import Ask
from .turn import Turn


def missing_from_order(turn: Turn) -> Ask | None:
    """What must be known before searching, so that every slot offered can be booked."""
    draft, service = turn.draft, turn.service
    if service is None or service not in turn.catalogue.public_services:
        return Ask.SERVICE
    if service.audience is Audience.EXISTING_CUSTOMERS and not turn.actor.is_known_customer:
        return Ask.IDENTITY
    if unmet_prerequisite(turn):
        return Ask.PERSON
    skilled = {technician.key for technician in turn.catalogue.technicians_for(service)}
    if draft.technician not in skilled and (draft.technician or skilled & {*draft.avoided}):
        return Ask.TECHNICIAN
    if next_question(turn):
        return Ask.ANSWER
    if service.at_customer and not (draft.line and draft.postcode):
        return Ask.ADDRESS
    if draft.when is None:
        return Ask.WHEN
    if draft.repeat and draft.repeat.unit == "week":
        named = draft.repeat.weekdays if len(draft.repeat.weekdays) > 1 else weekdays_in(draft.when)
        if draft.repeat.times > 1 and len(named) != draft.repeat.times:
            return Ask.WEEKDAYS
    return None


def unmet_prerequisite(turn: Turn) -> Question | None:
    questions = turn.service.questions if turn.service else ()
    return next((each for each in questions if each.refusal and turn.draft.answers.get(each.key) is False), None)


def next_question(turn: Turn) -> Question | None:
    questions = turn.service.questions if turn.service else ()
    return next((each for each in questions if each.key not in turn.draft.answers), None)


def missing_from_contact(turn: Turn) -> Ask | None:
    customer = turn.memory.customer
    if not customer.name:
        return Ask.NAME
    if not customer.phone and (not customer.declined_phone or (customer.declined_email and not customer.email)):
        return Ask.PHONE
    # An address cannot be dictated reliably, and a caller's recap goes by SMS.
    if not (customer.email or customer.declined_email or (customer.phone and turn.incoming.channel is Channel.CALL)):
        return Ask.EMAIL
    return None
