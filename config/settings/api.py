"""The REST API, its schema, and cross-origin requests."""

from typing import Any

REST_FRAMEWORK: dict[str, Any] = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
SPECTACULAR_SETTINGS: dict[str, Any] = {}
CORS_URLS_REGEX = r"^/api/"
