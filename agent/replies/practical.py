"""Answers that the business's own settings hold."""

from itertools import groupby

from babel.dates import get_day_names
from django.utils.translation import gettext as _

from bookings import wording
from bookings.scheduling.catalogue import Catalogue, Service
from bookings.scheduling.hours import Shift

from . import prices
from .offers import capitalised

_MOST_NAMED = 30


def describe(catalogue: Catalogue, topic: str, service: Service | None) -> str:
    """For a topic on which the settings have something to say."""
    match topic:
        case "hours":
            return _hours(catalogue)
        case "location" if catalogue.address:
            return _("You will find us at %(address)s.") % {"address": catalogue.address}
        case "location" | "area" if catalogue.travel.postcodes:
            codes = sorted(catalogue.travel.postcodes)
            if len(codes) > _MOST_NAMED:
                return _("We come to you. Give me your postcode and I will check that we serve it.")
            return _("We come to you, in these postcodes: %(postcodes)s.") % {"postcodes": wording.listing(codes)}
        case "contact" if catalogue.phone or catalogue.email:
            ways = " · ".join(filter(None, (catalogue.phone, catalogue.email)))
            return _("You can reach us here: %(contacts)s.") % {"contacts": ways}
        case "services" if catalogue.public_services:
            return prices.price_list(catalogue, catalogue.public_services)
        case "team" if team := (catalogue.technicians_for(service) if service else catalogue.technicians):
            names = wording.listing([each.name for each in team[:_MOST_NAMED]])
            return (_("For this service: %(names)s.") if service else _("Our team: %(names)s.")) % {"names": names}
        case "policy":
            return _policy(catalogue.policy.cancel_hours)
        case "why_details":
            return _("It is so that we can find your booking and reach you about it.")
        case "robot":
            return _("I'm an automated assistant. You can ask for a person at any time.")
    return ""


def _policy(hours: int) -> str:
    if not hours:
        return _("You can move or cancel a booking until it starts.")
    return _(
        "You can move or cancel a booking up to %(hours)d h before it starts. After that it cannot be moved online, "
        "and a cancellation counts as late."
    ) % {"hours": hours}


def _hours(catalogue: Catalogue) -> str:
    """When anyone is at work. Days in a row with the same hours share a line."""
    names = get_day_names("wide", locale=wording.language())
    lines = [_("Our hours:")]
    for shifts, run in groupby(range(7), key=lambda day: _open(catalogue, day)):
        days = [names[day] for day in run]
        label = days[0] if len(days) == 1 else _("%(first)s to %(last)s") % {"first": days[0], "last": days[-1]}
        spans = [f"{wording.clock(catalogue, each.opens)}–{wording.clock(catalogue, each.closes)}" for each in shifts]
        lines.append(
            _("- %(label)s: %(value)s") % {"label": capitalised(label), "value": ", ".join(spans) or _("closed")}
        )
    if catalogue.public_holidays:
        lines.append(_("We are closed on public holidays."))
    return "\n".join(lines)


def _open(catalogue: Catalogue, weekday: int) -> list[Shift]:
    merged: list[Shift] = []
    for shift in sorted(shift for technician in catalogue.technicians for shift in technician.hours[weekday]):
        if merged and shift.start <= merged[-1].end:
            merged[-1] = Shift(merged[-1].start, max(merged[-1].end, shift.end))
        else:
            merged.append(shift)
    return merged
