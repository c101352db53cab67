"""The days and hours that someone is waiting for, in the active language."""

from datetime import time

from babel.dates import get_day_names
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from bookings import wording
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.wishes import Wish


def wish_lines(catalogue: Catalogue, wish: Wish) -> list[str]:
    days = sorted({day for day in (wish.first_day, wish.last_day) if day})
    lines = [" – ".join(capfirst(wording.day(catalogue, day)) for day in days)]
    if len(wish.weekdays) < 7:
        names = get_day_names("wide", locale=wording.locale(catalogue))
        lines.append(", ".join(names[day].capitalize() for day in sorted(wish.weekdays)))
    if wish.earliest > time.min:
        lines.append(_("Starting at %(time)s or later") % {"time": wording.clock(catalogue, wish.earliest)})
    if wish.latest < time(23, 59):
        lines.append(_("Starting by %(time)s") % {"time": wording.clock(catalogue, wish.latest)})
    return lines
