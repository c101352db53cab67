"""The tools as the SDK's server. Its loop runs on a thread of its own; tools run back on the caller's."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any

from asgiref.sync import async_to_sync, sync_to_async
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from starlette.types import Message

from bookings.errors import Invalid, Problem

from . import tools
from .access import admit

LARGEST_BODY = 64 * 1024
INSTRUCTIONS = (
    "Books, moves and cancels appointments with one business. Start with list_services. Every change takes two steps: "
    "a prepare tool returns a summary and changes nothing; call confirm only after the customer has agreed to it."
)

# The business's slug and the Authorization header.
_credentials: ContextVar[tuple[str, str]] = ContextVar("mcp_credentials")


def serve_stdio(slug: str, authorization: str) -> None:
    _credentials.set((slug, authorization))
    async_to_sync(_server().run_stdio_async)()


def serve_request(request: HttpRequest, slug: str) -> HttpResponse:
    """Stateless and with JSON replies, so that any web process can take any request."""
    previous = _credentials.set((slug, request.headers["Authorization"]))
    try:
        start, *chunks = async_to_sync(_exchange)(request, request.read(LARGEST_BODY + 1))
    finally:
        _credentials.reset(previous)
    headers = {name.decode(): value.decode() for name, value in start["headers"]}
    return HttpResponse(b"".join(chunk.get("body", b"") for chunk in chunks), status=start["status"], headers=headers)


async def _exchange(request: HttpRequest, body: bytes) -> list[Message]:
    """One request through the SDK's ASGI transport. Django and the view have checked its host and origin."""
    server, unread = _server(), [{"type": "http.request", "body": body, "more_body": False}]
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server.streamable_http_app(
        stateless_http=True, json_response=True, transport_security=unchecked, max_request_body_size=LARGEST_BODY
    )
    sent: list[Message] = []

    async def receive() -> Message:
        return unread.pop() if unread else {"type": "http.disconnect"}

    async def send(message: Message) -> None:
        sent.append(message)

    headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
    async with server.session_manager.run():
        await server.session_manager.handle_request(scope, receive, send)
    return sent


def _server() -> MCPServer:
    return MCPServer("creneau", title="Créneau", instructions=INSTRUCTIONS, tools=list(_tools()), log_level=None)


@cache
def _tools() -> tuple[Tool, ...]:
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    prepares = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
    writes = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)
    return (
        *(_tool(function, reads) for function in tools.READING),
        *(_tool(function, prepares) for function in tools.PREPARING),
        _tool(tools.confirm, writes),
    )


def _tool(function: Callable[..., tools.Result], annotations: ToolAnnotations) -> Tool:
    """The first parameter comes from the key, and is no part of the schema."""

    @wraps(function)
    async def call(**arguments: Any) -> tools.Result:
        return await sync_to_async(_run)(function, arguments)

    signature = inspect.signature(function)
    _grant, *parameters = signature.parameters.values()
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    tool = Tool.from_function(call, description=inspect.getdoc(function), annotations=annotations)
    # The SDK would drop an unknown argument in silence, and a caller would think that its price had been taken.
    arguments = tool.fn_metadata.arg_model
    arguments.model_config["extra"] = "forbid"
    arguments.model_rebuild(force=True)
    tool.parameters["additionalProperties"] = False
    return tool


def _run(function: Callable[..., tools.Result], arguments: dict[str, Any]) -> tools.Result:
    """The key is looked up for each call, so revoking it also ends a session on stdio."""
    try:
        grant = admit(*_credentials.get())
        with translation.override(grant.catalogue.language):
            return function(grant, **arguments)
    except Invalid as invalid:
        raise ToolError(" ".join(f"{field}: {fault}" for field, fault in invalid.errors.items())) from None
    except Problem as problem:
        raise ToolError(f"{problem.code}: {problem.message}") from None
    finally:
        # A session on stdio may idle for hours. The pool checks a connection before lending it again.
        if not connection.in_atomic_block:
            connection.close()
