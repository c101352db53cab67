"""A planner turns the customer's message into tool calls. It changes nothing itself, and writes no reply."""

from typing import Protocol

from agent.exchange import ToolCall
from agent.turn import Turn


class PlannerFailed(Exception):
    """The rules planner takes the turn over. The message is a short cause for the trace, with no personal value."""


class Planner(Protocol):
    def plan(self, turn: Turn) -> list[ToolCall]:
        """The next calls, or none when there is nothing left to do.

        It is asked again after a refusal or a look-up; `turn.trace.steps` then holds this turn's calls and results.
        """
