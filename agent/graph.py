"""The one graph behind every channel.

start -> plan -> act -> respond -> end
          ^       |
          +-------+  after a refusal or a look-up
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from django.utils import translation
from langgraph.channels import UntrackedValue
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.config import get_config
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import TypeAdapter

from agent.exchange import Incoming, Reply, Route, ToolCall, Trace
from agent.planners import Planner, PlannerFailed
from agent.planners.model import ModelPlanner
from agent.planners.rules import RulesPlanner
from agent.replies.compose import compose
from agent.repository import BookingRepository
from agent.state import Memory, Said
from agent.steps.advance import advance
from agent.tools import run_call
from agent.tools.confirming import recover
from agent.tools.registry import LookUp
from agent.turn import Turn

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

MOST_STEPS = 20
# Each round is two steps. The rules planner's last round and the reply take the rest.
MOST_MODEL_ROUNDS = (MOST_STEPS - 4) // 2
MOST_CALLS_A_ROUND = 16
HISTORY_MESSAGES = 6
HISTORY_CHARACTERS = 500

_MEMORY = TypeAdapter(Memory)


class State(TypedDict, total=False):
    """Only `memory` is saved. As JSON text it lies in the checkpoint's own row, and does not grow with the turns."""

    memory: str
    incoming: Annotated[Incoming, UntrackedValue]
    turn: Annotated[Turn, UntrackedValue]
    calls: Annotated[list[ToolCall], UntrackedValue]
    reply: Annotated[Reply, UntrackedValue]


Graph = CompiledStateGraph[State, None, State, State]


def build_graph(
    llm: "BaseChatModel | None" = None, *, repository: BookingRepository, checkpointer: BaseCheckpointSaver[Any] | None
) -> Graph:
    nodes = _Nodes(repository, RulesPlanner(), ModelPlanner(llm) if llm else None)
    return _wiring().copy({"checkpointer": checkpointer}).with_config(configurable={"nodes": nodes})


@cache
def _wiring() -> Graph:
    """Compiling takes longer than a turn, so all businesses share the result, and each brings its own nodes."""
    graph = StateGraph(State)
    graph.add_node("plan", lambda state: _nodes().plan(state))
    graph.add_node("act", lambda state: _nodes().act(state))
    graph.add_node("respond", lambda state: _nodes().respond(state))
    graph.add_edge(START, "plan")
    graph.add_edge("plan", "act")
    graph.add_conditional_edges("act", _after_acting)
    graph.add_edge("respond", END)
    return graph.compile().with_config(recursion_limit=MOST_STEPS)


def _nodes() -> "_Nodes":
    nodes: _Nodes = get_config()["configurable"]["nodes"]
    return nodes


def run_turn(graph: Graph, incoming: Incoming, thread_id: str, checkpoint_id: str = "") -> tuple[Reply, Trace]:
    """Runs one turn from that checkpoint, or from the thread's latest."""
    began = time.perf_counter()
    configurable = {"thread_id": thread_id, **({"checkpoint_id": checkpoint_id} if checkpoint_id else {})}
    state = graph.invoke({"incoming": incoming}, {"configurable": configurable}, durability="exit")
    trace: Trace = state["turn"].trace
    trace.milliseconds = (time.perf_counter() - began) * 1000
    return state["reply"], trace


@dataclass(frozen=True)
class _Nodes:
    repository: BookingRepository
    rules: RulesPlanner
    model: Planner | None

    def plan(self, state: State) -> State:
        turn = state.get("turn")
        if turn is None:
            memory = _MEMORY.validate_json(state["memory"]) if "memory" in state else Memory()
            turn = Turn(state["incoming"], memory, self.repository)
        turn.rounds += 1
        with translation.override(turn.memory.language):
            return {"turn": turn, "calls": [] if turn.rounds == 1 and recover(turn) else self._calls(turn)}

    def _calls(self, turn: Turn) -> list[ToolCall]:
        if self.model is None or self.rules.is_plain(turn):
            return self.rules.plan(turn)
        try:
            turn.trace.route = Route.MODEL
            return _checked(turn, self.model.plan)
        except PlannerFailed as failure:
            turn.trace.route, turn.trace.fallback_cause = Route.FALLBACK, str(failure)
            done = [step.call for step in turn.trace.steps if not step.refusal]
            return [call for call in self.rules.plan(turn) if call not in done]

    def act(self, state: State) -> State:
        """One call after another on this thread, which has the database connection."""
        turn, calls = state["turn"], state["calls"]
        planner = "model" if turn.trace.route is Route.MODEL else "rules"
        with translation.override(turn.memory.language):
            turn.trace.steps += [run_call(turn, call, planner) for call in calls]
            if _after_acting(state) == "respond":
                advance(turn)
        return {"turn": turn}

    def respond(self, state: State) -> State:
        turn = state["turn"]
        with translation.override(turn.memory.language):
            reply = compose(turn)
        asked, answered = (text[:HISTORY_CHARACTERS] for text in (turn.incoming.text, reply.text))
        history = [*turn.memory.history, Said(True, asked or turn.incoming.action), Said(False, answered)]
        turn.memory.history = history[-HISTORY_MESSAGES:]
        return {"reply": reply, "memory": _MEMORY.dump_json(turn.memory, exclude_defaults=True).decode()}


def _checked(turn: Turn, plan: Callable[[Turn], list[ToolCall]]) -> list[ToolCall]:
    """A model's calls, unless it is going round in circles or has nothing to show for the turn."""
    if turn.rounds > MOST_MODEL_ROUNDS:
        raise PlannerFailed("step_cap")
    calls, steps = plan(turn)[:MOST_CALLS_A_ROUND], turn.trace.steps
    if calls and all(any(call == step.call for step in steps) for call in calls):
        raise PlannerFailed("repeated_call")
    if not calls and all(step.refusal or isinstance(step.result, LookUp) for step in steps):
        raise PlannerFailed("no_call")
    return calls


def _after_acting(state: State) -> Literal["plan", "respond"]:
    turn = state["turn"]
    if turn.trace.route is not Route.MODEL or turn.hand_over or turn.booking:
        return "respond"
    latest = [step for step in turn.trace.steps if step.round == turn.rounds]
    return "plan" if any(step.refusal or isinstance(step.result, LookUp) for step in latest) else "respond"
