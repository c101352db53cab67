"""Writes out the requests that await an answer. They go in order of id, which hides the order of the rows."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .recorded import Request

_HOW_TO_ANSWER = """\
Answer each request below as the model that receives it: with these tools, under the system message above it, and
knowing nothing of the other requests. Write one JSON line for each, with its id and your tool calls in order:

{"id":"0123456789","calls":[["tool_name",{"argument":"value"}],"tool_with_no_argument"]}

`calls` may be empty only where tool_choice is auto."""


def in_full(requests: dict[str, Request]) -> str:
    return "".join(_json({"id": key, "request": requests[key]}) + "\n" for key in sorted(requests))


def compact(requests: dict[str, Request]) -> str:
    """The same, with the tools and each system message given once."""
    return "".join(f"{part}\n\n" for part in _parts(requests)) if requests else ""


def _parts(requests: dict[str, Request]) -> Iterator[str]:
    groups: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key in sorted(requests):
        tools = "\n".join(_json(each["function"]) for each in requests[key].get("tools", ()))
        groups[tools][requests[key]["messages"][0]["content"]].append(key)
    yield _HOW_TO_ANSWER
    for tools, by_system in groups.items():
        yield f"# Tools\n{tools}"
        for system, keys in sorted(by_system.items()):
            yield f"# System message\n{system}"
            for key in keys:
                heading = f"## Request {key} (tool_choice: {requests[key].get('tool_choice')})"
                yield "\n".join([heading, *map(_line, requests[key]["messages"][1:])])


def _line(message: dict[str, Any]) -> str:
    calls = (f"{each['function']['name']} {each['function']['arguments']}" for each in message.get("tool_calls", ()))
    return f"{message['role']}: " + "\n".join(filter(None, (message.get("content"), *calls))).replace("\n", "\n    ")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
