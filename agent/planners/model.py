"""The planner that asks a chat model for tool calls. Whatever else the model writes is never shown to a customer."""

import json
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from agent import llm
from agent.exchange import ToolCall, Trace
from agent.tools import TOOLS
from agent.turn import Turn

from . import PlannerFailed
from .model_prompt import prompt_for


def model_for(business_id: int) -> BaseChatModel | None:
    """The model that plans this business's turn, if any."""
    return llm.model_for(business_id, llm.Purpose.PLANNING)


@dataclass(frozen=True)
class ModelPlanner:
    model: BaseChatModel

    def plan(self, turn: Turn) -> list[ToolCall]:
        answer = self._ask(prompt_for(turn), turn.trace)
        # What came before the break may be half of what the customer said, so none of it is used.
        if answer.response_metadata.get("finish_reason") == "length":
            raise PlannerFailed("cut_off")
        if answer.invalid_tool_calls:
            raise PlannerFailed(llm.Cause.BAD_REPLY)
        return _each_once([ToolCall(call["name"], call["args"]) for call in answer.tool_calls], turn.trace)

    def _ask(self, messages: list[BaseMessage], trace: Trace) -> AIMessage:
        schemas = [tool.schema for tool in TOOLS.values()]
        # After a refusal, calling nothing may be right.
        choice = "auto" if trace.steps else "required"
        trace.model_calls += 1
        trace.prompts += [] if trace.prompts else [{"role": each.type, "text": each.text} for each in messages]
        try:
            answer = self.model.bind_tools(schemas, tool_choice=choice).invoke(messages)
        except llm.ModelFailed as failure:
            raise PlannerFailed(failure.cause) from None
        except Exception as error:
            raise PlannerFailed(type(error).__name__) from error
        trace.prompts.append({"role": "answer", "text": _as_written(answer)})
        if usage := answer.usage_metadata:
            trace.input_tokens += usage["input_tokens"]
            trace.output_tokens += usage["output_tokens"]
        return answer


def _as_written(answer: AIMessage) -> str:
    calls = (f"{call['name']} {json.dumps(call['args'], ensure_ascii=False)}" for call in answer.tool_calls)
    broken = (f"{call['name']} {call['args']}" for call in answer.invalid_tool_calls)
    return "\n".join(filter(None, (answer.text, *calls, *broken)))


def _each_once(calls: list[ToolCall], trace: Trace) -> list[ToolCall]:
    """Twice "anything later?" would skip an offer. Nothing but repeats is left for the graph to recognise."""
    done, fresh = [step.call for step in trace.steps if not step.refusal], []
    for call in calls:
        if call not in done:
            done.append(call)
            fresh.append(call)
    return fresh or calls
