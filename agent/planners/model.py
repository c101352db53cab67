"""The planner that asks a chat model for tool calls."""

import json
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel

from agent.exchange import ToolCall
from agent.tools import TOOLS
from agent.turn import Turn

from . import PlannerFailed


def model_for(business_id: int) -> BaseChatModel | None:
    """The model that plans this business's turns now, if any."""
    return None


@dataclass(frozen=True)
class ModelPlanner:
    llm: BaseChatModel

    def plan(self, turn: Turn) -> list[ToolCall]:
        services = {each.key: [question.key for question in each.questions] for each in turn.catalogue.public_services}
        messages: list[Any] = [
            ("system", f"Turn the customer's message into tool calls. Services and questions: {json.dumps(services)}"),
            *(("user" if said.by_customer else "assistant", said.text) for said in turn.memory.history),
            ("user", turn.incoming.text),
            *(("system", f"{step.call.name}: {step.result}") for step in turn.trace.steps),
        ]
        turn.trace.model_calls += 1
        try:
            answer = self.llm.bind_tools([tool.schema for tool in TOOLS.values()]).invoke(messages)
        except Exception as error:
            raise PlannerFailed(type(error).__name__) from error
        return [ToolCall(call["name"], call["args"], call["id"] or "") for call in answer.tool_calls]
