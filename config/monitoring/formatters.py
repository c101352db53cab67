"""Log lines for people and for programs. Both mask what is finished, so arguments and tracebacks are covered."""

import logging
from datetime import UTC, datetime
from typing import Any

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

from bookings.log_context import log_labels
from bookings.masking import masked

from .secrets import without_secrets


def _safe(text: str) -> str:
    # Secrets first: a token with a few digits masked would no longer be recognised.
    return masked(without_secrets(text))


class Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        labels = "".join(f" {name}={value}" for name, value in log_labels().items())
        # Only a record's first line starts in the margin, so no quoted text can pass for another record.
        message = _safe(super().format(record)).replace("\n", "\n    ")
        return f"{self.formatTime(record)} {record.levelname} {record.name}{labels}: {message}"


class Json(JsonFormatter):
    def __init__(self) -> None:
        # Django attaches the request, and Celery a task's arguments.
        super().__init__(reserved_attrs=[*RESERVED_ATTRS, "request", "data"], json_ensure_ascii=False)

    def add_fields(self, log_data: dict[str, Any], record: logging.LogRecord, message_dict: dict[str, Any]) -> None:
        fields: dict[str, Any] = {"message": record.message}
        super().add_fields(fields, record, message_dict)
        log_data.update(
            time=datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            level=record.levelname,
            logger=record.name,
            pid=record.process,
            **log_labels(),
        )
        for name, value in fields.items():
            log_data.setdefault(name, value if isinstance(value, int | float | None) else _safe(str(value)))
