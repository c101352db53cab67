"""Describes each view's `Operation` in OpenAPI."""

import inspect
from http import HTTPStatus
from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse

from .access import Who
from .base import BusinessView, Operation
from .headers import IDEMPOTENCY_KEY_PATTERN, Header
from .problems import PROBLEM_JSON
from .serializers.problems import ProblemSerializer
from .serializers.strict import Strict

# For each status: what it means, then an example's code, detail and further members.
_PROBLEMS: dict[int, tuple[str, str, str, dict[str, object]]] = {
    400: (
        "A malformed, missing or out-of-range value, or an unknown key.",
        "invalid",
        "customer.phone: This is not a complete phone number.",
        {"errors": {"customer": {"phone": ["This is not a complete phone number."]}}},
    ),
    401: ("No valid key or token for this business.", "unauthorized", "Send a valid key or token.", {}),
    403: ("Not open to a technician's key.", "forbidden", "Only the office can do this.", {}),
    404: ("No such business or object, or a token for another object.", "not_found", "This does not exist.", {}),
    409: (
        "A conflict with the present state, such as another booking, a hold or time off.",
        "slot_taken",
        "This time is already taken. Choose another.",
        {"reason": "overlap"},
    ),
    413: ("A body over 64 KB.", "too_large", "A request's body is 64 KB at most.", {}),
    415: ("A body that is not `application/json`.", "unsupported_media_type", "Send JSON.", {}),
    422: (
        "Against the business's rules (`not_bookable`), or `price_changed`, or `idempotency_mismatch`.",
        "not_bookable",
        "Visits do not start at this minute. Choose one of the listed times.",
        {"reason": "grid"},
    ),
    429: ("Too many requests. See `Retry-After`.", "rate_limited", "Too many requests.", {}),
    503: ("Nothing was changed. Try again after `Retry-After`.", "unavailable", "The calendar is busy.", {}),
}
_HEADERS = {
    Header.IDEMPOTENCY_KEY: "A random value. The same key and body give the same reply, and act once.",
    Header.HOLD: "The `token` of your hold, which then does not stand in your own way.",
    Header.VERIFICATION: "The `token` of a confirmed verification, which shows an existing customer.",
}
_CALLERS = {
    Who.ANYONE: "anyone",
    Who.TOKEN: "the holder of this object's token",
    Who.STAFF: "the office",
    Who.TECHNICIAN: "a technician, for their own visits",
}


class OperationSchema(AutoSchema):
    view: BusinessView  # type: ignore[override]

    @property
    def _operation(self) -> Operation:
        return self.view.operation_for(self.method)

    @property
    def _paragraphs(self) -> list[str]:
        return (inspect.getdoc(getattr(self.view, self.method.lower())) or "").split("\n\n")

    def get_operation_id(self) -> str:
        return self._operation.name

    def get_tags(self) -> list[str]:
        return [self.view.tag] if self.view.tag else [self.path.split("/")[4]]

    def get_summary(self) -> str:
        return self._paragraphs[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        callers = "; ".join(_CALLERS[who] for who in self._operation.who)
        return "\n\n".join([*self._paragraphs[1:], f"Open to: {callers}."])

    def get_auth(self) -> list[Any]:
        return [{}, {"bearer": []}] if Who.ANYONE in self._operation.who else [{"bearer": []}]

    def get_override_parameters(self) -> list[Any]:
        slug = OpenApiParameter(
            "slug", {"type": "string", "pattern": "^[-a-z0-9_]+$"}, "path", description="The business."
        )
        language = OpenApiParameter(
            "Accept-Language", str, "header", description="`en` or `fr`. By default, the business's language."
        )
        headers = [
            OpenApiParameter(
                header.value,
                str,
                "header",
                description=_HEADERS[header],
                pattern=IDEMPOTENCY_KEY_PATTERN if header is Header.IDEMPOTENCY_KEY else None,
            )
            for header in self._operation.headers
        ]
        retry = OpenApiParameter("Retry-After", int, "header", description="Seconds.", response=[429, 503])
        return [slug, language, retry, *headers, *filter(None, [self._operation.query])]

    def get_request_serializer(self) -> Any:
        return self._operation.body

    def get_examples(self) -> list[OpenApiExample]:
        example = self._operation.example
        return [OpenApiExample("Example", example, request_only=True)] if example else []

    def get_response_serializers(self) -> Any:
        operation = self._operation
        statuses = {400, 401, 404, 413, 429, 503, *operation.problems}
        if operation.body:
            statuses.add(415)
        if not operation.who & (Who.ANYONE | Who.TECHNICIAN):
            statuses.add(403)
        success = OpenApiResponse(operation.reply, HTTPStatus(operation.status).phrase)
        return {operation.status: success, **{(status, PROBLEM_JSON): _problem(status) for status in sorted(statuses)}}

    def _is_list_view(self, serializer: Any = None) -> bool:
        """A list is always wrapped in an object."""
        return False

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        if isinstance(serializer, Strict) and self._operation.body:
            schema["additionalProperties"] = False
            for name, field in schema.get("properties", {}).items():
                if name not in schema.get("required", ()):
                    notes = {key: field.pop(key) for key in ("description", "default") if key in field}
                    schema["properties"][name] = {"anyOf": [field, {"type": "null"}], **notes}
        return schema

    def _get_request_for_media_type(self, serializer: Any, direction: Any = "request") -> Any:
        """A body with no properties still has a schema, which says so."""
        if not serializer().fields:
            return {"type": "object", "additionalProperties": False}, False
        return super()._get_request_for_media_type(serializer, direction)  # type: ignore[no-untyped-call]


def _problem(status: int) -> OpenApiResponse:
    description, code, detail, more = _PROBLEMS[status]
    value = {"title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail, **more}
    example = OpenApiExample(code, value, media_type=PROBLEM_JSON, status_codes=[status])
    return OpenApiResponse(ProblemSerializer, description, [example])
