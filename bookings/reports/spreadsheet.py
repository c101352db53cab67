"""A report as rows of plain values, one block a table."""

from collections.abc import Iterable, Iterator, Sequence

from bookings.scheduling.catalogue import Catalogue

from .content import Column, Figure, Section, Unit


def report_rows(catalogue: Catalogue, sections: Iterable[Section]) -> Iterator[Sequence[object]]:
    units = {Unit.MONEY: catalogue.currency, Unit.MINUTES: "min", Unit.PERCENT: "%"}

    def heading(item: Column | Figure) -> str:
        return f"{item.label} ({units[item.unit]})" if item.unit in units else item.label

    for section in sections:
        if section.figures:
            yield from [[section.title]] if section.title else []
            yield from ((heading(figure), figure.value) for figure in section.figures)
            yield []
        for table in section.tables:
            yield from ([table.title], list(map(heading, table.columns)), *table.rows, [])
