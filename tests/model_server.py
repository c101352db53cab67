"""A loopback chat model that answers as OpenAI documents /v1/chat/completions."""

import json
from contextlib import contextmanager

from tests.web_server import Answer, web_server

USAGE = {"prompt_tokens": 900, "completion_tokens": 40, "total_tokens": 940}


def completion(*calls, text=None, finish_reason=None, usage=USAGE):
    """Each call is a tool's name, or its name and arguments: a dict, or the raw text to send in its place."""
    message = {"role": "assistant", "content": text, "refusal": None}
    if calls:
        message["tool_calls"] = [_tool_call(number, call) for number, call in enumerate(calls)]
    choice = {"index": 0, "message": message, "finish_reason": finish_reason or ("tool_calls" if calls else "stop")}
    reply = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "test-model"}
    return Answer(body={**reply, "choices": [choice], "usage": usage})


def _tool_call(number, call):
    name, arguments = (call, {}) if isinstance(call, str) else call
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": written}}


def error(status, headers=None):
    return Answer(status, {"error": {"message": "No.", "type": "error", "param": None, "code": None}}, headers or {})


def is_well_formed(messages):
    """OpenAI answers 400 unless each tool call is followed by its result, and each result follows its call."""
    awaited = []
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in awaited:
                return False
            awaited.remove(message["tool_call_id"])
        elif awaited:
            return False
        else:
            awaited = [call["id"] for call in message.get("tool_calls", ())]
    return not awaited


@contextmanager
def model_server(settings):
    """Switches the model on. Until told otherwise, it calls nothing."""
    with web_server() as server:
        settings.CRENEAU_MODEL, settings.MODEL_URL, settings.MODEL_KEY = "test-model", f"{server.url}/v1", "test-key"
        # A busy machine must not decide a test.
        settings.MODEL_CALL_SECONDS = settings.MODEL_TURN_SECONDS = settings.AGENT_LEASE_SECONDS = 120
        server.answer = completion(text="")
        yield server
        assert all(is_well_formed(request.json["messages"]) for request in server.requests)
