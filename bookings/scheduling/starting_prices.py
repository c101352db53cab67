"""The "from" price: the lowest that a customer can really be charged."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from .answers import Answer, Answers
from .catalogue import Catalogue, Option, Question, QuestionType, Service
from .quotes import Quote, quote
from .travel import Point


@dataclass(frozen=True)
class StartingPrice:
    """`quote` is what `answers` cost. It `varies` if other answers, or another address, could cost more."""

    quote: Quote
    answers: Answers
    varies: bool


class _Choice(NamedTuple):
    factor: Decimal
    price: Decimal
    picked: tuple[tuple[Question, Option], ...]


def starting_price(
    catalogue: Catalogue,
    service: Service,
    given: Answers | None = None,
    place: Point | None = None,
    discount_percent: Decimal = Decimal(0),
) -> StartingPrice:
    """Completes the `given` answers in the cheapest way. With no `place`, the visit is at the base, with no fee."""
    given = given or {}
    still_open = [question for question in service.questions if question.key not in given]
    varies = any(map(bears_on_price, still_open)) or bool(
        service.at_customer and not place and catalogue.travel.fee_per_km
    )
    completed = ({**given, **_answers(still_open, choice)} for choice in _cheapest_choices(still_open))
    prices = (
        StartingPrice(quote(catalogue, service, answers, place, discount_percent), answers, varies)
        for answers in completed
    )
    return min(prices, key=lambda each: (each.quote.price, each.quote.minutes))


def bears_on_price(question: Question) -> bool:
    return bool(question.price_each) or any(each.price or each.price_factor != 1 for each in question.options)


def _cheapest_choices(questions: list[Question]) -> list[_Choice]:
    """A lower factor may come with a higher price, so each choice that no other beats on both is kept."""
    choices = [_Choice(Decimal(1), Decimal(0), ())]
    for question, options, may_skip in _decisions(questions):
        extended = [
            _Choice(each.factor * option.price_factor, each.price + option.price, (*each.picked, (question, option)))
            for each in choices
            for option in options
        ]
        candidates, choices = [*(choices if may_skip else ()), *extended], []
        for each in sorted(candidates, key=lambda each: (each.factor, each.price)):
            if not choices or each.price < choices[-1].price:
                choices.append(each)
    return choices


def _decisions(questions: list[Question]) -> Iterator[tuple[Question, tuple[Option, ...], bool]]:
    for question in questions:
        if question.type is QuestionType.ANY_OF:
            yield from ((question, (option,), True) for option in question.options)
        elif question.options:
            yield question, question.options, False


def _answers(questions: list[Question], choice: _Choice) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    for question in questions:
        keys = [option.key for asked, option in choice.picked if asked is question]
        if question.type is QuestionType.NUMBER:
            lowest = question.bounds[0]
            answers[question.key] = math.ceil(lowest) if question.is_counted else float(lowest)
        elif question.type is QuestionType.YES_NO:
            answers[question.key] = True
        elif keys:
            answers[question.key] = keys if question.type is QuestionType.ANY_OF else keys[0]
    return answers
