"""Turns a function into a tool: its schema comes from its signature and docstring, and a breach becomes a sentence."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from agent.exchange import Step, ToolCall
from agent.turn import Turn
from bookings.errors import CalendarBusy, Problem

_Function = TypeVar("_Function", bound=Callable[..., str])


class Refusal(Exception):
    """A guard said no. `advice` tells the planner what to do next; the customer never sees it."""

    def __init__(self, code: str, advice: str) -> None:
        super().__init__(advice)
        self.code = code
        self.advice = advice


class LookUp(str):
    """A result that the planner should read before the turn ends."""


@dataclass(frozen=True)
class Tool:
    function: Callable[..., str]

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def arguments(self) -> type[BaseModel]:
        _turn, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=300)
        return create_model(self.name, __config__=config, **fields)

    @cached_property
    def schema(self) -> dict[str, Any]:
        """In the form that OpenAI-compatible endpoints take."""
        parameters = self.arguments.model_json_schema()
        for described in (parameters, *parameters["properties"].values()):
            described.pop("title", None)
        function = {"name": self.name, "description": inspect.getdoc(self.function), "parameters": parameters}
        return {"type": "function", "function": function}


TOOLS: dict[str, Tool] = {}


def tool(function: _Function) -> _Function:
    TOOLS[function.__name__] = Tool(function)
    return function


def run_call(turn: Turn, call: ToolCall, planner: str) -> Step:
    """Never raises for what a planner got wrong."""
    began, refusal = time.perf_counter(), ""
    try:
        result = _run(turn, call)
    except Refusal as refused:
        result, refusal = refused.advice, refused.code
    except CalendarBusy:
        raise
    except Problem as problem:
        turn.say(problem.message)
        result, refusal = f"The business refuses, and the customer will be told: {problem.message}", problem.code
    elapsed = (time.perf_counter() - began) * 1000
    return Step(call=call, result=result, refusal=refusal, planner=planner, round=turn.rounds, milliseconds=elapsed)


def _run(turn: Turn, call: ToolCall) -> str:
    if call.name not in TOOLS:
        raise Refusal("unknown_tool", f"There is no such tool. Call one of: {', '.join(TOOLS)}.")
    if turn.hand_over or turn.booking:
        raise Refusal("turn_over", "This turn has done its work. Call nothing more.")
    chosen = TOOLS[call.name]
    try:
        arguments = chosen.arguments.model_validate(call.arguments)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        raise Refusal("bad_arguments", f"Call {call.name} again with valid arguments. {faults}.") from None
    return chosen.function(turn, **dict(arguments))
