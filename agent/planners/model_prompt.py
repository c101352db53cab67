"""What the model is shown. What changes comes last, so that a provider can cache everything before it."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from agent.redaction import redacted
from agent.state import Ask
from agent.turn import Turn
from bookings.scheduling.catalogue import Catalogue, Question, Service
from bookings.scheduling.texts import localize

INSTRUCTIONS = (Path(__file__).parent / "prompts" / "planner.txt").read_text("utf-8")


def prompt_for(turn: Turn) -> list[BaseMessage]:
    """One system message and then alternating roles, which is all that some models' templates accept."""
    history = ((HumanMessage if said.by_customer else AIMessage)(redacted(said.text)) for said in turn.before.history)
    latest = {"message": redacted(turn.incoming.text), "today": f"{turn.today:%A %Y-%m-%d}", "state": _state(turn)}
    return [
        SystemMessage(INSTRUCTIONS + _compact(_business(turn.catalogue))),
        *history,
        HumanMessage(_compact(latest)),
        *_earlier_rounds(turn),
    ]


def _business(catalogue: Catalogue) -> dict[str, Any]:
    """In the business's own language, so that all its conversations share it. A planner has no use for prices."""
    return {
        "name": localize(catalogue.name, catalogue.language),
        "services": {each.key: _service(each, catalogue.language) for each in catalogue.public_services},
        "technicians": {each.key: each.name for each in catalogue.technicians},
    }


def _service(service: Service, language: str) -> dict[str, Any]:
    return _without_blanks(
        name=localize(service.name, language),
        also_called=service.synonyms,
        needs_address=service.at_customer,
        questions={each.key: _question(each, language) for each in service.questions},
    )


def _question(question: Question, language: str) -> dict[str, Any]:
    options = {each.key: localize(each.name, language) for each in question.options}
    return _without_blanks(ask=localize(question.ask, language), type=question.type, options=options)


def _state(turn: Turn) -> dict[str, Any]:
    """As the message found it, so that it reads the same in each round."""
    memory, draft = turn.before, turn.before.draft
    known = {"address": draft.address, "when": draft.when, "slot": draft.chosen, "booking": draft.target}
    known |= {detail: getattr(memory.customer, detail) for detail in ("name", "phone", "email")}
    return _without_blanks(
        request=draft.begun and draft.goal,
        service=draft.service,
        answers=draft.answers,
        technician=draft.technician,
        known=[detail for detail, value in known.items() if value],
        slots_on_offer=[f"{turn.local(start):%Y-%m-%dT%H:%M}" for start in draft.offered],
        bookings_listed={key: f"{turn.local(start):%Y-%m-%dT%H:%M}" for key, start in draft.listed.items()},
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
