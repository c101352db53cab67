import secrets
from typing import TYPE_CHECKING, Any

from django.contrib.postgres.fields import BigIntegerRangeField
from django.db import models

# No 0, O, 1, I or L, which get confused over the phone, and no vowels, which would spell words.
_REFERENCE_LETTERS = "23456789BCDFGHJKMNPQRSTVWXZ"


def new_reference() -> str:
    # One draw rather than nine, since each is a system call and a series needs hundreds of references.
    base = len(_REFERENCE_LETTERS)
    number = secrets.randbelow(base**9)
    return "".join(_REFERENCE_LETTERS[number // base**place % base] for place in range(9))


def new_token() -> str:
    return secrets.token_urlsafe(24)


if TYPE_CHECKING:
    _DecimalField = models.DecimalField[Any, Any]
else:
    _DecimalField = models.DecimalField


class ExactDecimal(_DecimalField):
    """Keeps the scale that it was given, so 55.00 euros, 5500 yen and 0.085 a square foot each read back as written."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"max_digits": 24, "decimal_places": 6, **kwargs})

    def db_type(self, connection: Any) -> str:
        return "numeric"


class Wording(models.JSONField):
    """A `scheduling.texts.Text`: one string, or one for each language."""


class Words(models.JSONField):
    """A list of strings."""


def key_range(column: str) -> models.Func:
    """An integer as a range of itself, which lets an exclusion constraint compare it without btree_gist."""
    return models.Func(column, column, models.Value("[]"), function="int8range", output_field=BigIntegerRangeField())
