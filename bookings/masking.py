"""Phone numbers and e-mail addresses as they may appear in audit entries, traces and logs."""

import re
from contextlib import suppress
from typing import Any

import phonenumbers

_EMAIL = re.compile(r"(?P<user>\w[\w.+'%-]{0,63})(?:@|%40)(?P<domain>[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})")
# What is made of digits and is no phone number comes first, so that it is consumed whole.
_FIGURE = re.compile(
    r"""
    (?<![\d+.]) (?:
        (?:19|20)\d\d-[01]\d-[0-3]\d (?!\d) (?: [T\ ]\d\d:\d\d (?: :\d\d (?:[.,]\d{1,6}(?!\d))? )? )?
      | [0-3]\d[./-][0-3]\d[./-](?:19|20)\d\d (?![./-]?\d)
      | \d{1,3}(?:\.\d{1,3}){3} (?![.\ -]?\d)
      | (?:0|[1-9]\d?)\.\d{4,} (?![.\d])
    )
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
    | \b(?=\d{0,63}[a-f])[0-9a-f]{24,64}\b
    | (?P<phone> (?:\+|%2B|\((?=\d{2,4}\)))? \d (?: (?:[\ \u00a0\u202f./()+-]|%20){0,3} \d ){7,} )
    """,
    re.VERBOSE,
)
_EPOCH_SECONDS = re.compile(r"1\d{9}")


def mask_phone(number: str) -> str:
    """Turns "+33612345678" into "06 •• •• •• 78"."""
    with suppress(phonenumbers.NumberParseException):
        parsed = phonenumbers.parse(re.sub(r"^00", "+", number))
        number = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
    digits = re.sub(r"\D", "", number)
    return f"{digits[:2]} •• •• •• {digits[-2:]}" if len(digits) > 6 else "••"


def mask_email(address: str) -> str:
    """Turns "alice@example.com" into "a•••@e•••.com"."""
    user, _, domain = address.partition("@")
    return f"{user[:1]}•••@{domain[:1]}•••.{domain.rpartition('.')[2]}"


def masked(text: str) -> str:
    """Free text with every phone number and e-mail address masked. In doubt, a long run of digits is a number."""
    if "@" in text or "%40" in text:
        text = _EMAIL.sub(lambda found: mask_email(f"{found['user']}@{found['domain']}"), text)
    return _FIGURE.sub(_mask_figure, text)


def _mask_figure(found: re.Match[str]) -> str:
    figure = found["phone"]
    if not figure or _EPOCH_SECONDS.fullmatch(figure) or (figure.isdecimal() and len(figure) < 9):
        return found[0]
    return mask_phone(figure.replace("%2B", "+").replace("%20", " "))


def masked_data(value: Any) -> Any:
    """A copy of JSON-like data with every string masked, keys included."""
    if isinstance(value, str):
        return masked(value)
    if isinstance(value, dict):
        return {masked_data(key): masked_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [masked_data(each) for each in value]
    return value
