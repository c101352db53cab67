"""What the model is shown. What changes comes last, so that a provider can cache everything before it."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from agent.dialogue.state import Ask
from agent.dialogue.turn import Turn
from agent.redaction import redacted
from bookings.scheduling.catalogue import Catalogue, Question, Service
from bookings.scheduling.texts import localize

from .sources import faq_sources, remember_source

INSTRUCTIONS = Path(__file__).with_suffix(".txt").read_text("utf-8")
MOST_PASSAGES = 3
MOST_BOOKINGS = 10


def prompt_for(turn: Turn) -> list[BaseMessage]:
    """One system message and then alternating roles, which is all that some models' templates accept."""
    history = ((HumanMessage if said.by_customer else AIMessage)(redacted(said.text)) for said in turn.before.history)
    latest = {
        "message": redacted(turn.incoming.text),
        "today": f"{turn.today:%A %Y-%m-%d}",
        "time": f"{turn.local(turn.now):%H:%M}",
        "state": _state(turn),
        **_without_blanks(passages=_passages(turn)),
    }
    return [
        SystemMessage(INSTRUCTIONS + _compact(_business(turn))),
        *history,
        HumanMessage(_compact(latest)),
        *_earlier_rounds(turn),
    ]


def _business(turn: Turn) -> dict[str, Any]:
    """In the business's own language, so that all its conversations share it."""
    catalogue = turn.catalogue
    return _without_blanks(
        name=localize(catalogue.name, catalogue.language),
        time_zone=catalogue.time_zone,
        services={each.key: _service(catalogue, each) for each in catalogue.public_services},
        technicians={each.key: each.name for each in catalogue.technicians},
        faq={name: each.whole for name, each in faq_sources(turn, catalogue.language).items()},
    )


def _service(catalogue: Catalogue, service: Service) -> dict[str, Any]:
    language = catalogue.language
    return _without_blanks(
        name=localize(service.name, language),
        description=localize(service.description, language),
        also_called=service.synonyms,
        base_price=f"{service.price} {catalogue.currency}",
        minutes=service.minutes,
        needs_address=service.at_customer,
        questions={each.key: _question(each, language) for each in service.questions},
    )


def _passages(turn: Turn) -> dict[str, str]:
    """The nearest to the message, of those that the first message does not already hold."""
    if not turn.sources:
        turn.sources = faq_sources(turn, turn.memory.language)
        for passage in turn.repository.find_passages(turn.incoming.text, turn.memory.language)[:MOST_PASSAGES]:
            remember_source(turn, passage)
    return {name: each.whole for name, each in turn.sources.items() if not name.startswith("faq")}


def _question(question: Question, language: str) -> dict[str, Any]:
    options = {each.key: localize(each.name, language) for each in question.options}
    return _without_blanks(ask=localize(question.ask, language), type=question.type, options=options)


def _state(turn: Turn) -> dict[str, Any]:
    """As the message found it, so that it reads the same in each round."""
    memory, draft = turn.before, turn.before.draft
    known = {"address": draft.address, "when": draft.when}
    known |= {detail: getattr(memory.customer, detail) for detail in ("name", "phone", "email")}
    return _without_blanks(
        request=draft.begun and draft.goal,
        service=draft.service,
        answers=draft.answers,
        technician=draft.technician,
        known=[detail for detail, value in known.items() if value],
        slots_on_offer=[f"{turn.local(start):%Y-%m-%dT%H:%M}" for start in draft.offered],
        slot_chosen=draft.chosen and f"{turn.local(draft.chosen):%A %Y-%m-%dT%H:%M}",
        proved_bookings={
            each.reference: f"{each.service}, {turn.local(each.start):%A %Y-%m-%dT%H:%M}"
            for each in turn.upcoming(turn.reachable_bookings())[:MOST_BOOKINGS]
        },
        bookings_listed=list(draft.listed),
        booking_under_discussion=draft.target or ("" if draft.begun else memory.latest),
        unclear_message=redacted(memory.unclear),
        just_asked_for=f"answer to {memory.question}" if memory.asking is Ask.ANSWER else memory.asking,
    )


def _earlier_rounds(turn: Turn) -> Iterator[BaseMessage]:
    """Rebuilt from the calls that ran, under ids of our own, so that each has exactly one result."""
    for _round, numbered in groupby(enumerate(turn.trace.steps), key=lambda pair: pair[1].round):
        # Some providers accept only nine letters or digits.
        steps = {f"call{number:05}": step for number, step in numbered}
        calls = [{"id": key, "name": step.call.name, "args": step.call.arguments} for key, step in steps.items()]
        yield AIMessage("", tool_calls=calls)
        yield from (ToolMessage(redacted(step.result), tool_call_id=key) for key, step in steps.items())


def _without_blanks(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
