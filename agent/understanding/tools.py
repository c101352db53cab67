"""The commands as a model's tools, and as steps of a trace."""

import inspect
from functools import cache
from typing import Any

from django.utils.text import camel_case_to_spaces
from pydantic import TypeAdapter, ValidationError

from agent.dialogue.turn import Refusal
from agent.exchange import ToolCall

from .commands import FOR_A_MODEL, Command


def name_of(kind: type[Command]) -> str:
    return camel_case_to_spaces(kind.__name__).replace(" ", "_")


_BY_NAME = {name_of(kind): kind for kind in FOR_A_MODEL}
_ADAPTERS = {kind: TypeAdapter(kind) for kind in Command.__subclasses__()}


@cache
def tool_schemas() -> list[dict[str, Any]]:
    """In the form that OpenAI-compatible endpoints take."""
    tools = []
    for name, kind in _BY_NAME.items():
        schema = _ADAPTERS[kind].json_schema()
        parameters = _flattened(schema, schema.pop("$defs", {}))
        parameters.pop("description", None)
        description = " ".join((inspect.getdoc(kind) or "").split())
        tools.append(
            {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}
        )
    return tools


def _flattened(schema: Any, definitions: dict[str, Any]) -> Any:
    """Without references, which some providers refuse, and without what only makes the prompt longer."""
    if isinstance(schema, list):
        return [_flattened(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _flattened(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if len(kinds := [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]) == 1:
        return _flattened(kinds[0], definitions)
    noise = ("title", "default", "maxLength")
    return {key: _flattened(value, definitions) for key, value in schema.items() if key not in noise}


def command_of(call: ToolCall) -> Command:
    if call.name not in _BY_NAME:
        raise Refusal("unknown_tool", f"There is no such tool. Call one of: {', '.join(_BY_NAME)}.")
    try:
        command: Command = _ADAPTERS[_BY_NAME[call.name]].validate_python(call.arguments)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        raise Refusal("bad_arguments", f"Call {call.name} again with valid arguments. {faults}.") from None
    return command


def call_of(command: Command) -> ToolCall:
    arguments = _ADAPTERS[type(command)].dump_python(command, mode="json", exclude_defaults=True)
    return ToolCall(name_of(type(command)), arguments)
