"""Stands in for a hosted model on loopback: replays recorded answers, and keeps the requests that have none."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

from django.conf import settings
from django.test import override_settings

from .rows import read_rows

Request = dict[str, Any]
Call = str | tuple[str] | tuple[str, dict[str, Any]]
Result = TypeVar("Result")

# A slow machine must not turn a recorded answer into a time-out.
_SECONDS = 600


@dataclass(frozen=True)
class Answer:
    id: str
    calls: list[Call]


@dataclass
class Recording:
    answers: dict[str, list[Call]]
    unanswered: dict[str, Request] = field(default_factory=dict)
    replayed: set[str] = field(default_factory=set)
    _row_waits: bool = False

    def attempt(self, play: Callable[[], Result]) -> Result | None:
        """None if the row met a request with no answer: what followed was not the model's doing."""
        self._row_waits = False
        result = play()
        return None if self._row_waits else result

    def respond(self, request: Request) -> list[Call]:
        key = id_of(request)
        if self._row_waits:
            return []
        if key not in self.answers:
            self.unanswered[key], self._row_waits = request, True
            return []
        self.replayed.add(key)
        return self.answers[key]


def read_answers(files: list[Path]) -> dict[str, list[Call]]:
    """A later answer to the same request replaces an earlier one."""
    return {answer.id: answer.calls for file in files for answer in read_rows(file, Answer)}


def id_of(request: Request) -> str:
    """It follows all that the model sees, so an answer is never replayed to a prompt that has changed."""
    seen = [request.get(key) for key in ("messages", "tools", "tool_choice")]
    return hashlib.sha256(json.dumps(seen, sort_keys=True).encode()).hexdigest()[:10]


@contextmanager
def replaying(recording: Recording) -> Iterator[None]:
    """The agent's own client talks to the recording, and to no other model."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(_completion(recording.respond(request))).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            """The report says how many requests there were."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        ours = override_settings(
            CRENEAU_MODEL=settings.CRENEAU_MODEL or "recorded",
            MODEL_URL=f"http://127.0.0.1:{server.server_port}/v1",
            MODEL_KEY="",
            MODEL_CALL_SECONDS=_SECONDS,
            MODEL_TURN_SECONDS=_SECONDS,
            EMBEDDING_MODEL="",
        )
        try:
            with ours, patch.dict(os.environ, no_proxy="127.0.0.1"):
                yield
        finally:
            server.shutdown()


def _completion(calls: list[Call]) -> dict[str, Any]:
    """It gives no usage, so the client estimates the tokens."""
    written = []
    for number, call in enumerate(calls):
        name, *arguments = [call] if isinstance(call, str) else call
        function = {"name": name, "arguments": json.dumps(arguments[0] if arguments else {})}
        written.append({"id": f"call_{number}", "type": "function", "function": function})
    message = {"role": "assistant", "content": "", **({"tool_calls": written} if written else {})}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if written else "stop"}
    return {"id": "recorded", "object": "chat.completion", "created": 0, "model": "recorded", "choices": [choice]}
