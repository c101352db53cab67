from typing import Any

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest


class _Request(WSGIRequest):
    def _set_content_type_params(self, meta: dict[str, Any]) -> None:
        """Django takes any codec for a charset, "hex" included, and then fails before any middleware can answer."""
        try:
            super()._set_content_type_params(meta)  # type: ignore[misc]
            b"a=b".decode(self.encoding or "utf-8", "replace")
        except (LookupError, ValueError):
            self.encoding = "utf-8"


class Handler(WSGIHandler):
    request_class = _Request
