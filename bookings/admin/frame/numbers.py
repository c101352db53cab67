"""Number fields that take a decimal comma or point. A browser's own number input drops the one it does not expect."""

from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator
from django.db import models
from unfold.widgets import INPUT_CLASSES

from bookings import wording
from bookings.scheduling.typed_numbers import write_number
from bookings.validators import clean_number


class DecimalInput(forms.TextInput):
    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"class": " ".join(INPUT_CLASSES), "inputmode": "decimal", **(attrs or {})})

    def format_value(self, value: Any) -> str | None:
        is_stored = isinstance(value, Decimal | float)
        return write_number(value, wording.language()) if is_stored else super().format_value(value)


class TypedDecimalField(forms.DecimalField):
    """`highest` refuses nothing. It only tells that "8,875" cannot be thousands."""

    widget = DecimalInput

    def __init__(self, *, highest: Decimal | float | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.highest = self.max_value if highest is None else highest

    def to_python(self, value: Any) -> Any:
        if isinstance(value, str) and value.strip():
            return clean_number(value, wording.language(), highest=self.highest)  # type: ignore[arg-type]
        return super().to_python(None if isinstance(value, str) else value)


class TypedFloatField(TypedDecimalField):
    def to_python(self, value: Any) -> Any:
        number = super().to_python(value)
        return None if number is None else float(number)

    def validate(self, value: Any) -> None:
        forms.Field.validate(self, value)

    def run_validators(self, value: Any) -> None:
        """The column's own limits apply when the row is checked."""


def number_field(column: "models.Field[Any, Any]", **kwargs: Any) -> forms.Field | None:
    """For a decimal or floating-point column."""
    limits = [each.limit_value for each in column.validators if isinstance(each, MaxValueValidator)]
    highest = min(limits, default=None)
    if isinstance(column, models.FloatField):
        # Many phones' decimal keypads have no minus sign, which a longitude may need.
        widget = DecimalInput({"inputmode": "text"})
        return column.formfield(form_class=TypedFloatField, highest=highest, widget=widget, **kwargs)
    return column.formfield(form_class=TypedDecimalField, highest=highest, **kwargs)
