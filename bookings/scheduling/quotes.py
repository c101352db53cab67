"""The price and the duration of a visit."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal, localcontext
from enum import StrEnum
from typing import NamedTuple

from babel.numbers import get_currency_precision

from .answers import Answers, chosen_options, given_numbers
from .catalogue import Catalogue, Service
from .texts import Text, localize
from .travel import Point

LANGUAGES = ("en", "fr")


class LineKind(StrEnum):
    SERVICE = "service"
    QUANTITY = "quantity"
    OPTION = "option"
    DISCOUNT = "discount"
    TRAVEL = "travel"
    EXTRA = "extra"
    TAX = "tax"
    ADJUSTMENT = "adjustment"


@dataclass(frozen=True)
class Line:
    """`name` is the business's own wording, if any, and `figure` a quantity or a percentage."""

    kind: LineKind
    amount: Decimal
    name: Text = ""
    figure: Decimal | None = None


@dataclass(frozen=True)
class Quote:
    price: Decimal
    currency: str
    minutes: int
    lines: tuple[Line, ...]

    @property
    def tax(self) -> Decimal:
        return sum((line.amount for line in self.lines if line.kind is LineKind.TAX), Decimal(0))

    @property
    def tax_percent(self) -> Decimal:
        return next((line.figure for line in self.lines if line.kind is LineKind.TAX and line.figure), Decimal(0))

    def tax_in(self, amount: Decimal) -> Decimal:
        """The tax in what was paid towards the price."""
        return self.tax if amount == self.price else taxed(amount, self.tax_percent, self.currency, included=True).tax

    def at_price(self, price: Decimal) -> "Quote":
        """The same visit at a price that staff chose, tax included. One adjustment, before tax, makes it add up."""
        total, tax = taxed(price, self.tax_percent, self.currency, included=True)
        if total == self.price:
            return self
        lines = [line for line in self.lines if line.kind not in (LineKind.ADJUSTMENT, LineKind.TAX)]
        if adjustment := total - tax - sum(line.amount for line in lines):
            lines.append(Line(LineKind.ADJUSTMENT, adjustment))
        return replace(self, price=total, lines=(*lines, *_tax_line(tax, self.tax_percent)))


class Taxed(NamedTuple):
    total: Decimal
    tax: Decimal


def taxed(amount: Decimal, percent: Decimal, currency: str, *, included: bool = False) -> Taxed:
    """The only place where tax is worked out: on top of an exact `amount`, or `included` in it."""
    with localcontext(prec=200):
        if included:
            total = round_money(amount, currency)
            return Taxed(total, round_money(total * percent / (100 + percent), currency))
        total = round_money(amount * (100 + percent) / 100, currency)
        return Taxed(total, total - round_money(amount, currency))


def tax_percent_of(catalogue: Catalogue, service: Service) -> Decimal:
    return catalogue.tax_percent if service.tax_percent is None else service.tax_percent


def _tax_line(tax: Decimal, percent: Decimal) -> list[Line]:
    """A free visit has one too: it holds the rate, should the visit be given a price later."""
    return [Line(LineKind.TAX, tax, figure=percent)] if percent else []


def round_money(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-get_currency_precision(currency)), ROUND_HALF_UP)


def quote(
    catalogue: Catalogue,
    service: Service,
    answers: Answers,
    place: Point | None = None,
    discount_percent: Decimal = Decimal(0),
) -> Quote:
    """`answers` have been through `clean_answers`."""
    lines = untaxed_lines(catalogue, service, answers, place, discount_percent)
    return totalled(lines, tax_percent_of(catalogue, service), catalogue.currency, duration(service, answers))


def totalled(lines: Iterable[Line], tax_percent: Decimal, currency: str, minutes: int) -> Quote:
    """Rounds exact lines and adds their tax."""
    rounded: list[Line] = []
    exact = shown = Decimal(0)
    with localcontext(prec=200):
        # Each line is a step of the rounded running total, so the price is rounded once and the lines add up to it.
        for line in lines:
            exact += line.amount
            step = round_money(exact, currency) - shown
            shown += step
            if step or line.kind in (LineKind.SERVICE, LineKind.EXTRA):
                rounded.append(replace(line, amount=step))
    total, tax = taxed(exact, tax_percent, currency)
    return Quote(total, currency, minutes, (*rounded, *_tax_line(tax, tax_percent)))


def duration(service: Service, answers: Answers) -> int:
    options = chosen_options(service, answers)
    minutes = service.minutes + sum(
        (number * question.minutes_each for question, number in given_numbers(service, answers)), Decimal(0)
    )
    for option in options:
        minutes *= option.minutes_factor
    minutes += sum(option.minutes for option in options)
    return max(5, math.ceil(minutes / 5) * 5)


def untaxed_lines(
    catalogue: Catalogue, service: Service, answers: Answers, place: Point | None, discount_percent: Decimal
) -> list[Line]:
    """Not yet rounded."""
    with localcontext(prec=200):
        work = _work_lines(service, answers)
        discount = -sum(line.amount for line in work) * discount_percent / 100
        travel = catalogue.travel.fee(place) if place else Decimal(0)
    return [*work, Line(LineKind.DISCOUNT, discount, figure=discount_percent), Line(LineKind.TRAVEL, travel)]


def _work_lines(service: Service, answers: Answers) -> list[Line]:
    lines = [Line(LineKind.SERVICE, service.price, service.name)]
    for question, number in given_numbers(service, answers):
        unit = {each: question.unit(each, number) or f"({localize(question.ask, each)})" for each in LANGUAGES}
        lines.append(Line(LineKind.QUANTITY, number * question.price_each, unit, number))
    # Factors compound on the base and the quantities, never on another option's own price.
    factored = sum(line.amount for line in lines)
    for option in chosen_options(service, answers):
        lines.append(Line(LineKind.OPTION, factored * (option.price_factor - 1) + option.price, option.name))
        factored *= option.price_factor
    return lines
