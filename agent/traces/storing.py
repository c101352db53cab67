import json
from typing import Any

from agent.exchange import Step, Trace
from agent.models import Conversation, Message, TurnTrace
from agent.redaction import redacted

LONGEST_PROMPT = 20_000
LONGEST_VALUE = 1000


def store_trace(*, conversation: Conversation, reply: Message, trace: Trace, **rows: Any) -> None:
    """Receives `turn_finished`, inside the transaction that stores the reply."""
    TurnTrace.objects.create(
        conversation=conversation,
        reply_id=reply.pk,
        route=trace.route,
        fallback_cause=trace.fallback_cause[:40],
        model_calls=trace.model_calls,
        input_tokens=trace.input_tokens,
        output_tokens=trace.output_tokens,
        refusals=len(trace.refusals),
        milliseconds=round(trace.milliseconds),
        prompts=[{"role": each["role"], "text": _kept(each["text"], LONGEST_PROMPT)} for each in trace.prompts],
        steps=[_step(step) for step in trace.steps],
    )


def _step(step: Step) -> dict[str, object]:
    return {
        "tool": _kept(step.call.name),
        # As text, because a model's arguments may hold what jsonb cannot, or a phone number written as an integer.
        "arguments": _kept(json.dumps(step.call.arguments, ensure_ascii=False, default=str)),
        "result": _kept(step.result),
        "refusal": step.refusal,
        "planner": step.planner,
        "milliseconds": round(step.milliseconds),
    }


def _kept(text: str, longest: int = LONGEST_VALUE) -> str:
    """Masked before it is cut, since half a number would not be recognised."""
    text = redacted(text)
    return text if len(text) <= longest else f"{text[:longest]}…"
