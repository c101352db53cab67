"""The office: Django's admin with the Unfold theme."""

from typing import Any

UNFOLD: dict[str, Any] = {}
