"""Reads a number as people type it, with a decimal comma or a decimal point."""

import re
from decimal import Decimal

_TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_GROUP_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_SHAPES = {
    (group, point): re.compile(rf"(?=.*\d)(\d*|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{point}\d*)?", re.ASCII)
    for group, point in ((",", "."), (".", ","))
}
_LONGEST = 40


class AmbiguousNumber(ValueError):
    """Such as "1.200". `large` and `small` are the two readings, each written so that it has only one."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.large = re.sub(r"[.,]", "", text)
        self.small = text.rstrip("0").rstrip(".,") if text.endswith("0") else f"{text}0"


def read_number(typed: str, language: str, *, highest: Decimal | float | None = None) -> Decimal:
    """Raises ValueError. The language and the `highest` value that makes sense only settle the likes of "1,200"."""
    text = _GROUP_SPACE.sub("", typed.strip().replace("−", "-"))
    sign, digits = ("-", text[1:]) if text.startswith("-") else ("", text.removeprefix("+"))
    if _TWO_READINGS.fullmatch(digits):
        mark, large = digits[-4], Decimal(digits[:-4] + digits[-3:])
        if highest is None or large <= highest:
            if (mark, language) == (",", "en"):
                return Decimal(f"{sign}{large}")
            if mark != decimal_mark(language) or digits.endswith("0"):
                raise AmbiguousNumber(digits)
        return Decimal(sign + digits.replace(",", "."))
    for (group, point), shape in _SHAPES.items():
        if len(digits) <= _LONGEST and shape.fullmatch(digits):
            return Decimal(sign + digits.replace(group, "").replace(point, "."))
    raise ValueError(typed)


def write_number(value: Decimal | float, language: str) -> str:
    """For a form to show, such that `read_number` gives it back."""
    text = f"{Decimal(str(value)):f}".replace(".", decimal_mark(language))
    return text[:-1] if text.endswith("0") and _TWO_READINGS.fullmatch(text.lstrip("-")) else text


def decimal_mark(language: str) -> str:
    return "," if language == "fr" else "."
