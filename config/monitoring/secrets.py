"""Takes out of a log line whatever would let its reader in: private links, keys and passwords."""

import re

HIDDEN = "•••"

_SEGMENT = r"[^/\s'\"<>?]"
# Each pattern keeps its group and hides the rest. A test fills in every route that takes a token.
_BY_POSITION = [
    re.compile(pattern)
    for pattern in (
        rf"(/(?:booking|series|waitlist|feeds)/{_SEGMENT}{{1,100}}/){_SEGMENT}+",
        rf"(/(?:my-bookings|invitation|welcome|forgotten)/){_SEGMENT}+",
        r"(\?)(?=[\w.%-]{1,100}=)[^\s'\"]+",
        r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)",
        r"(\b(?:Bearer|Basic) )[\w.~+/=:-]{16,}",
    )
]
# The shape of `secrets.token_urlsafe` and of Django's signatures, for a token that an error quotes by itself.
_LONG_WORD = re.compile(r"[A-Za-z0-9_-]{32,}")
_CLASS_NAME = re.compile(r"_?(?:[A-Z][a-z]{1,20}){2,8}")


def without_secrets(text: str) -> str:
    for pattern in _BY_POSITION:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return _LONG_WORD.sub(_hide_if_random, text)


def _hide_if_random(found: re.Match[str]) -> str:
    word = found[0]
    return word if word in (word.lower(), word.upper()) or _CLASS_NAME.fullmatch(word) else HIDDEN
