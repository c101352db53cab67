"""A business's own wording: one string, or one for each language."""

from collections.abc import Mapping

Text = str | Mapping[str, str]


def localize(text: Text, language: str) -> str:
    """The text in that language, or in whichever one the business wrote it."""
    if isinstance(text, str):
        return text
    return text.get(language[:2]) or next(filter(None, text.values()), "")
