"""Hides what could reach or impersonate a customer: phone numbers, e-mail addresses, private links and codes."""

import re
from typing import Any

from bookings.contacts import plain_text
from bookings.masking import masked

HIDDEN = "••••••"

_LINK_PATH = re.compile(r"(https?://[^\s/?#\"]+)[/?#][^\s\"]+", re.IGNORECASE)
_TOKEN = re.compile(r"(?<![\w-])[\w-]{32,}+(?!@)", re.ASCII)
# Six digits however they are spaced, as a code is read; and a longer run that was not taken for a phone number.
_CODE = re.compile(r"\d{6,}|(?<!\d)(?<!\d[ .-])\d(?:[ -]?\d){5}(?![ .-]?\d)")


def redacted(text: str) -> str:
    text = _LINK_PATH.sub(rf"\1/{HIDDEN}", plain_text(text))
    return _CODE.sub(HIDDEN, masked(_TOKEN.sub(HIDDEN, text)))


def redacted_data(value: Any) -> Any:
    """A copy of JSON-like data with every string and long integer redacted, keys included."""
    if isinstance(value, dict):
        return {redacted_data(key): redacted_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [redacted_data(each) for each in value]
    if isinstance(value, int) and _CODE.search(str(value)):
        return HIDDEN
    return redacted(value) if isinstance(value, str) else value
