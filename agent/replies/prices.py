from collections.abc import Sequence

from django.utils.translation import gettext as _

from agent.dialogue.state import Draft
from bookings import wording
from bookings.scheduling.catalogue import Catalogue, Service
from bookings.scheduling.quotes import Quote
from bookings.scheduling.starting_prices import bears_on_price, starting_price

MOST_LISTED = 15


def exact(catalogue: Catalogue, priced: Quote) -> str:
    parts = {
        "price": wording.money(catalogue, priced.price, priced.currency),
        "duration": wording.duration(priced.minutes),
    }
    return _with_lines(catalogue, _("It comes to %(price)s, for about %(duration)s.") % parts, priced)


def so_far(catalogue: Catalogue, service: Service, draft: Draft, priced: Quote) -> str:
    """The exact price once everything that bears on it is known, and until then what it starts from.

    `priced` is for the draft's answers, completed in the cheapest way.
    """
    open_questions = [each for each in service.questions if each.key not in draft.answers and bears_on_price(each)]
    may_add_travel = service.at_customer and not draft.postcode and catalogue.travel.fee_per_km
    if not (open_questions or may_add_travel):
        return exact(catalogue, priced)
    parts = {"price": wording.money(catalogue, priced.price), "duration": wording.duration(priced.minutes)}
    if open_questions:
        text = _("It starts at %(price)s for %(duration)s; a few more details will give the exact price.") % parts
    else:
        text = _("It comes to %(price)s for about %(duration)s, plus any travel fee for your address.") % parts
    return _with_lines(catalogue, text, priced)


def price_list(catalogue: Catalogue, services: Sequence[Service]) -> str:
    return "\n".join((_("Our prices:"), *(f"- {price_of(catalogue, each)}" for each in services[:MOST_LISTED])))


def price_of(catalogue: Catalogue, service: Service) -> str:
    lowest = starting_price(catalogue, service)
    parts = {
        "service": wording.text(service.name),
        "price": wording.money(catalogue, lowest.quote.price),
        "duration": wording.duration(lowest.quote.minutes),
    }
    return (_("%(service)s: from %(price)s") if lowest.varies else _("%(service)s: %(price)s (%(duration)s)")) % parts


def _with_lines(catalogue: Catalogue, text: str, priced: Quote) -> str:
    lines = [
        _("- %(label)s: %(value)s")
        % {
            "label": wording.line_label(catalogue, line),
            "value": wording.money(catalogue, line.amount, priced.currency),
        }
        for line in priced.lines
    ]
    return "\n".join((text, *lines)) if len(lines) > 1 else text
