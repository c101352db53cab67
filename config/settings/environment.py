"""Reads environment variables. An empty variable counts as unset, as compose files often leave them."""

from collections.abc import Collection
from urllib.parse import urlsplit

import environ

from config.errors import SetupError

env = environ.Env()


def text(name: str, default: str = "") -> str:
    # Not env.str(), which would read a secret that starts with "$" as the name of another variable.
    return str(env.ENVIRON.get(name, "")).strip() or default


def url(name: str, schemes: Collection[str], example: str) -> str:
    """The URL in a variable, or "". The error leaves the value out, since it may hold a password."""
    value = text(name)
    if not value:
        return ""
    try:
        parts = urlsplit(value)
        valid = parts.scheme in schemes and "://" in value and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise SetupError(f"{name} is not a valid URL. Write it like {example}")
    return value


def web_address(name: str, example: str) -> str:
    value = url(name, {"http", "https"}, example)
    if value and not urlsplit(value).hostname:
        raise SetupError(f"{name} names no host. Write it like {example}")
    return value.rstrip("/")
