"""The reader that asks a chat model for commands. Whatever else the model writes is never shown to a customer."""

import json

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from agent import llm
from agent.dialogue.turn import Turn
from agent.exchange import ToolCall, Trace

from .model_prompt import prompt_for
from .tools import tool_schemas

MOST_ROUNDS = 3
MOST_CALLS_A_ROUND = 16


class ReaderFailed(Exception):
    """The local reader takes the turn over. The message is a short cause for the trace, with no personal value."""


def read_with_model(model: BaseChatModel, turn: Turn) -> list[ToolCall]:
    """The next calls, unless the model is going round in circles or has nothing to show for the turn.

    It is asked again after a refusal; `turn.trace.steps` then holds this turn's calls and their results.
    """
    if turn.rounds > MOST_ROUNDS:
        raise ReaderFailed("step_cap")
    answer, steps = _ask(model, prompt_for(turn), turn.trace), turn.trace.steps
    # What came before the break may be half of what the customer said, so none of it is used.
    if answer.response_metadata.get("finish_reason") == "length":
        raise ReaderFailed("cut_off")
    if answer.invalid_tool_calls:
        raise ReaderFailed(llm.Cause.BAD_REPLY)
    calls = [ToolCall(call["name"], call["args"]) for call in answer.tool_calls[:MOST_CALLS_A_ROUND]]
    if calls and all(any(call == step.call for step in steps) for call in calls):
        raise ReaderFailed("repeated_call")
    if not calls and all(step.refusal for step in steps):
        raise ReaderFailed("no_call")
    return _each_once(calls, turn.trace)


def _ask(model: BaseChatModel, messages: list[BaseMessage], trace: Trace) -> AIMessage:
    # After a refusal, calling nothing may be right.
    choice = "auto" if trace.steps else "required"
    trace.model_calls += 1
    trace.prompts += [] if trace.prompts else [{"role": each.type, "text": each.text} for each in messages]
    try:
        answer = model.bind_tools(tool_schemas(), tool_choice=choice).invoke(messages)
    except llm.ModelFailed as failure:
        raise ReaderFailed(failure.cause) from None
    except Exception as error:
        raise ReaderFailed(type(error).__name__) from error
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
    """Twice "anything later?" would skip an offer. An additional request may well repeat the first one's calls."""
    done, fresh = [step.call for step in trace.steps if not step.refusal], []
    for call in calls:
        if call not in done:
            done = [call] if call.arguments.get("additional") is True else [*done, call]
            fresh.append(call)
    return fresh
