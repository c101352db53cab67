"""Tools that answer a question, each from one source: the prices, the business's settings, or its documents."""

from dataclasses import replace
from typing import Literal

from django.utils.translation import gettext as _

from agent.exchange import Button
from agent.language.services import match_service
from agent.replies import practical, prices
from agent.state import Ask
from agent.steps.preferences import recurrence_of
from agent.turn import Turn
from bookings import wording
from bookings.scheduling.starting_prices import starting_price

from .details import choose_service
from .registry import Refusal, tool

Topic = Literal["hours", "location", "contact", "services", "team", "area", "policy", "robot", "why_details"]


@tool
def give_price(turn: Turn) -> str:
    """Call when the customer asks what a visit costs or how long it takes, after recording the details they gave.

    Code works the price out. A price question is never a reason to confirm.
    """
    catalogue, draft, service = turn.catalogue, turn.draft, turn.service
    about = [draft.target] if draft.target else [] if draft.begun else turn.memory.identity.references[-1:]
    booked = [each for each in turn.reachable_bookings() if {each.reference, each.series} & {*about}] if about else []
    if booked:
        turn.answer(prices.exact(catalogue, booked[0].quote))
    elif service is None:
        listed = [each for each in catalogue.public_services if each.key in draft.candidates]
        turn.answer(prices.price_list(catalogue, listed or catalogue.public_services))
    else:
        cheapest = replace(draft.order, answers=starting_price(catalogue, service, draft.answers).answers)
        quote = turn.repository.quote(turn.actor, cheapest, recurrence_of(draft))
        turn.answer(prices.so_far(catalogue, service, draft, quote))
    return "The customer will be given the price."


@tool
def give_practical_details(turn: Turn, topic: Topic) -> str:
    """Call for a question on opening hours, the business's address, its phone, its services, who works there,
    the area served, the cancellation policy, whether you are a robot, or why their name or number is needed.

    Example: "are you open on Saturdays?" -> give_practical_details(topic="hours").
    """
    if answer := practical.describe(turn.catalogue, topic, turn.service):
        turn.answer(answer)
        return "The customer will be told."
    return search_documents(turn)


@tool
def search_documents(turn: Turn) -> str:
    """Call for any other question about the business, such as parking, payment or what to bring.

    Code searches its documents with the customer's own words and quotes the passage. Never answer yourself.
    """
    language, question = turn.memory.language, turn.reading.enquiry or turn.incoming.text
    if not question:
        raise Refusal("not_said", "The customer asked nothing. Go on without this call.")
    # "Is that a problem?" leans on what was said before it.
    wordings = dict.fromkeys((question, turn.incoming.text))
    if passage := next(filter(None, (turn.repository.find_passage(each, language) for each in wordings)), None):
        turn.answer(passage.text)
        return "A passage was found, and will be quoted."
    about = match_service(question, turn.catalogue.public_services, language=language)
    if about.sure and not turn.draft.begun:
        choose_service(turn, about.keys[0])
        turn.say(wording.text(turn.catalogue.service_by_key[about.keys[0]].description))
    turn.say(_("I'm sorry, I don't have the answer to that."))
    if turn.draft.begun:
        turn.say(_("You can ask for a person at any time."))
        turn.extra_buttons.append(Button("person", _("Talk to a person")))
    else:
        turn.closing = Ask.PERSON
    return "Nothing answers it. The customer will be offered a person."
