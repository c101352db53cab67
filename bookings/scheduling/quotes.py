"""The price and the duration of a visit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal, localcontext
from enum import StrEnum

from babel.numbers import get_currency_precision

from .answers import Answers, chosen_options, given_numbers
from .catalogue import Catalogue, Service
from .texts import Text
from .travel import Point

LANGUAGES = ("en", "fr")


class LineKind(StrEnum):
    SERVICE = "service"
    QUANTITY = "quantity"
    OPTION = "option"
    DISCOUNT = "discount"
    TRAVEL = "travel"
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

    def at_price(self, price: Decimal) -> "Quote":
        """The same visit at a price that staff chose; the lines still add up."""
        price = round_money(price, self.currency)
        if price == self.price:
            return self
        return replace(self, price=price, lines=(*self.lines, Line(LineKind.ADJUSTMENT, price - self.price)))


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
    lines: list[Line] = []
    exact = shown = Decimal(0)
    with localcontext(prec=200):
        # Each line is a step of the rounded running total, so the price is rounded once and the lines add up to it.
        for line in _exact_lines(catalogue, service, answers, place, discount_percent):
            exact += line.amount
            step = round_money(exact, catalogue.currency) - shown
            shown += step
            if step or line.kind is LineKind.SERVICE:
                lines.append(replace(line, amount=step))
    return Quote(shown, catalogue.currency, duration(service, answers), tuple(lines))


def duration(service: Service, answers: Answers) -> int:
    options = chosen_options(service, answers)
    minutes = service.minutes + sum(
        (number * question.minutes_each for question, number in given_numbers(service, answers)), Decimal(0)
    )
    for option in options:
        minutes *= option.minutes_factor
    minutes += sum(option.minutes for option in options)
    return max(5, math.ceil(minutes / 5) * 5)


def _exact_lines(
    catalogue: Catalogue, service: Service, answers: Answers, place: Point | None, discount_percent: Decimal
) -> Iterator[Line]:
    work = _work_lines(service, answers)
    yield from work
    subtotal = sum(line.amount for line in work)
    discount = -subtotal * discount_percent / 100
    yield Line(LineKind.DISCOUNT, discount, figure=discount_percent)
    travel = catalogue.travel.fee(place) if place else Decimal(0)
    yield Line(LineKind.TRAVEL, travel)
    tax_percent = catalogue.tax_percent if service.tax_percent is None else service.tax_percent
    yield Line(LineKind.TAX, (subtotal + discount + travel) * tax_percent / 100, figure=tax_percent)


def _work_lines(service: Service, answers: Answers) -> list[Line]:
    lines = [Line(LineKind.SERVICE, service.price, service.name)]
    for question, number in given_numbers(service, answers):
        unit = {language: question.unit(language, number) for language in LANGUAGES}
        lines.append(Line(LineKind.QUANTITY, number * question.price_each, unit, number))
    # Factors compound on the base and the quantities, never on another option's own price.
    factored = sum(line.amount for line in lines)
    for option in chosen_options(service, answers):
        lines.append(Line(LineKind.OPTION, factored * (option.price_factor - 1) + option.price, option.name))
        factored *= option.price_factor
    return lines
