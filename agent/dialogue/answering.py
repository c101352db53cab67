"""Answers questions: the business's own words first, then its settings and prices. A question changes nothing."""

from dataclasses import replace

from agent.understanding.commands import AskAbout, Topic
from bookings.scheduling.catalogue import Catalogue, Service
from bookings.scheduling.starting_prices import starting_price
from bookings.scheduling.texts import localize

from .outcomes import Notice, Practical, PriceAgreed, PriceList, PriceSoFar, Quoted
from .preferences import recurrence_of
from .state import Ask, Draft
from .turn import Refusal, Turn

MOST_SOURCES = 2
MOST_QUESTIONS = 3


def note_question(turn: Turn, command: AskAbout) -> None:
    if not set(command.sources) <= turn.sources.keys() or len(command.sources) > MOST_SOURCES:
        raise Refusal("unknown_source", f"Give {MOST_SOURCES} sources at most, by the ids that you were shown.")
    if command.service and all(each.key != command.service for each in turn.catalogue.public_services):
        raise Refusal("unknown_service", "There is no such service. Leave `service` empty.")
    turn.questions = [*turn.questions, command][:MOST_QUESTIONS]


def answer(turn: Turn) -> None:
    for question in turn.questions:
        service = turn.catalogue.service_by_key.get(question.service)
        if question.sources:
            for source in question.sources:
                turn.answer(Quoted(turn.repository.reworded(turn.sources[source], turn.memory.language).text))
        elif question.topic in ("price", "duration"):
            _give_price(turn, service)
        elif question.topic == "discount":
            turn.tell(Notice.NO_DISCOUNT)
        elif _settings_say(turn.catalogue, question.topic):
            turn.answer(Practical(question.topic, service or turn.service))
        else:
            _admit_ignorance(turn, service)


def _give_price(turn: Turn, named: Service | None) -> None:
    catalogue, draft, service = turn.catalogue, turn.draft, named or turn.service
    about = draft.target or ("" if draft.begun else turn.memory.latest)
    booked = [each for each in turn.reachable_bookings() if each.reference == about] if about else []
    if booked and named in (None, catalogue.service_by_key[booked[0].service]):
        turn.answer(PriceAgreed(booked[0].quote))
    elif service is None:
        listed = tuple(each for each in catalogue.public_services if each.key in draft.candidates)
        turn.answer(PriceList(listed or tuple(catalogue.public_services)))
    else:
        draft = draft if service is turn.service and draft.goal.is_new_visit else Draft(service=service.key)
        cheapest = replace(draft.order, answers=starting_price(catalogue, service, draft.answers).answers)
        turn.answer(PriceSoFar(service, draft, turn.repository.quote(turn.actor, cheapest, recurrence_of(draft))))


def _settings_say(catalogue: Catalogue, topic: Topic) -> bool:
    held: dict[Topic, object] = {
        "other": False,
        "location": catalogue.address or catalogue.travel.postcodes,
        "area": catalogue.travel.postcodes,
        "contact": catalogue.phone or catalogue.email,
        "services": catalogue.public_services,
        "team": catalogue.technicians,
    }
    return bool(held.get(topic, True))


def _admit_ignorance(turn: Turn, service: Service | None) -> None:
    if service and service.description:
        turn.tell(Quoted(localize(service.description, turn.memory.language)))
    turn.tell(Notice.NO_ANSWER)
    if turn.draft.begun:
        turn.tell(Notice.PERSON_ON_OFFER)
    else:
        turn.asking = turn.asking or Ask.PERSON
