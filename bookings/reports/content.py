"""What a report says, in a form that a page, an e-mail and a spreadsheet can each show."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from enum import Enum, auto
from typing import Any

from babel import numbers

from bookings import wording
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import Span, instant, local_days


@dataclass(frozen=True)
class Days:
    """Local days, both included."""

    first: date
    last: date

    def span(self, catalogue: Catalogue) -> Span:
        return local_days(self.first, self.last, catalogue.zone)

    def lookup(self, column: str, catalogue: Catalogue) -> dict[str, datetime]:
        start, end = map(instant, self.span(catalogue))
        return {f"{column}__gte": start, f"{column}__lt": end}

    def worded(self, catalogue: Catalogue) -> str:
        last = wording.day(catalogue, self.last, year=True)
        first = wording.day(catalogue, self.first, year=self.first.year != self.last.year)
        return last if self.first == self.last else f"{first} – {last}"


class Unit(Enum):
    TEXT = auto()
    DAY = auto()
    COUNT = auto()
    MONEY = auto()
    MINUTES = auto()
    PERCENT = auto()

    def worded(self, catalogue: Catalogue, value: Any) -> str:
        match self:
            case _ if value is None:
                return "–"
            case Unit.DAY:
                return wording.day(catalogue, value)
            case Unit.COUNT:
                return wording.number(catalogue, value)
            case Unit.MONEY:
                return wording.money(catalogue, value)
            case Unit.MINUTES:
                return wording.duration(value)
            case Unit.PERCENT:
                return numbers.format_percent(value / 100, locale=wording.locale(catalogue), decimal_quantization=False)
        return str(value)


def percent(part: int, whole: int) -> Decimal | None:
    return (Decimal(100 * part) / whole).quantize(Decimal("0.1"), ROUND_HALF_UP) if whole else None


@dataclass(frozen=True)
class Column:
    """A `charted` column is drawn against the table's first."""

    label: str
    unit: Unit = Unit.TEXT
    charted: bool = False

    @property
    def is_number(self) -> bool:
        return self.unit not in (Unit.TEXT, Unit.DAY)


@dataclass(frozen=True)
class Figure:
    label: str
    unit: Unit
    value: Any


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[Column, ...]
    rows: list[tuple[Any, ...]]

    @property
    def cells(self) -> list[list[tuple[Column, Any]]]:
        return [list(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class Section:
    title: str = ""
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()
    note: str = ""
