"""The price and the length of an agreed visit once its answers, its place or its extras are corrected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from .answers import Answers
from .catalogue import Catalogue, Service
from .quotes import Line, LineKind, Quote, duration, tax_percent_of, totalled, untaxed_lines
from .travel import Point

_WORK = (LineKind.SERVICE, LineKind.QUANTITY, LineKind.OPTION, LineKind.DISCOUNT)


@dataclass(frozen=True)
class Job:
    """What a price depends on."""

    answers: Answers
    place: Point | None
    extras: Sequence[Line] = ()


def extras_of(quote: Quote) -> list[Line]:
    return _of_kind(quote.lines, LineKind.EXTRA)


def repriced(catalogue: Catalogue, service: Service, agreed: Quote, before: Job, after: Job) -> Quote:
    """Only the part that changes takes today's prices: the work, the travel or the extras.

    What staff had added to or taken off the price, or the length, stays added or taken off.
    """
    minutes = max(5, agreed.minutes + duration(service, after.answers) - duration(service, before.answers))
    discount = next((line.figure for line in _of_kind(agreed.lines, LineKind.DISCOUNT) if line.figure), Decimal(0))
    old, new = (untaxed_lines(catalogue, service, job.answers, job.place, discount) for job in (before, after))
    work_changes, travel_changes = (_charged(old, *part) != _charged(new, *part) for part in (_WORK, [LineKind.TRAVEL]))
    if not (work_changes or travel_changes) and list(before.extras) == list(after.extras):
        return replace(agreed, minutes=minutes)

    tax_percent = agreed.tax_percent
    standing = _standing_lines(agreed, old, tax_percent)
    standard = totalled([*standing, *before.extras], tax_percent, agreed.currency, minutes)
    by_staff = agreed.price - standard.price if _of_kind(agreed.lines, LineKind.ADJUSTMENT) else 0

    work = _of_kind(standing, *_WORK)
    if work_changes:
        work = _of_kind(new, *_WORK) + _no_longer_offered(service, before.answers, standing, old)
        tax_percent = tax_percent_of(catalogue, service)
    travel = _of_kind(new if travel_changes else standing, LineKind.TRAVEL)
    quote = totalled([*work, *travel, *after.extras], tax_percent, agreed.currency, minutes)
    return quote.at_price(max(quote.price + by_staff, Decimal(0))) if by_staff else quote


def _standing_lines(agreed: Quote, today: list[Line], tax_percent: Decimal) -> list[Line]:
    """The agreed work and travel: unrounded if the catalogue still gives the same, so that a price is rounded once."""
    kinds = (*_WORK, LineKind.TRAVEL)
    stored = _of_kind(agreed.lines, *kinds)
    rounded = _of_kind(totalled(today, tax_percent, agreed.currency, agreed.minutes).lines, *kinds)
    return today if [line.amount for line in rounded] == [line.amount for line in stored] else stored


def _no_longer_offered(service: Service, answers: Answers, standing: list[Line], today: list[Line]) -> list[Line]:
    """What was paid for under a question or an option that has since been removed is still to be done."""
    for key, answer in answers.items():
        question, chosen = service.question(key), answer if isinstance(answer, list) else [answer]
        if question is None or (question.options and not all(map(question.option, chosen))):
            names = [line.name for line in today]
            return [line for line in _of_kind(standing, LineKind.QUANTITY, LineKind.OPTION) if line.name not in names]
    return []


def _of_kind(lines: Iterable[Line], *kinds: LineKind) -> list[Line]:
    return [line for line in lines if line.kind in kinds]


def _charged(lines: Iterable[Line], *kinds: LineKind) -> list[Line]:
    return [line for line in _of_kind(lines, *kinds) if line.amount]
