"""What the customer is asked to agree to, in full."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time

from babel.dates import get_day_names
from django.utils.translation import gettext as _

from agent.state import ReadBack
from bookings import wording
from bookings.answer_wording import answers_in_brief
from bookings.contacts import Contact
from bookings.orders import Order
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.quotes import Quote
from bookings.scheduling.wishes import Wish

from .offers import capitalised


def visit(catalogue: Catalogue, read_back: ReadBack, order: Order, quote: Quote) -> str:
    service = catalogue.service_by_key[order.service]
    skilled = catalogue.technicians_for(service)
    technician = skilled[0] if len(skilled) == 1 else catalogue.technician_by_key.get(order.technician)
    what = (
        wording.text(service.name),
        answers_in_brief(catalogue, service, order.answers or {}),  # type: ignore[arg-type]
        _("with %(name)s") % {"name": technician.name} if technician else "",
    )
    price = _("%(price)s a visit, about %(duration)s") if read_back.recurrence else _("%(price)s, about %(duration)s")
    return _listed(
        _("Here is your request:"),
        (
            ", ".join(filter(None, what)),
            *_times(catalogue, read_back, service.arrival_window_minutes),
            str(order.address or ""),
            price % {"price": wording.money(catalogue, quote.price), "duration": wording.duration(quote.minutes)},
            _contact(catalogue, read_back.contact) if read_back.contact else "",
            _("Note: “%(text)s”") % {"text": order.notes} if order.notes else "",
        ),
    )


def _times(catalogue: Catalogue, read_back: ReadBack, window: int) -> Iterator[str]:
    if read_back.wish:
        yield _wish(catalogue, read_back.wish)
    if read_back.start is None:
        return
    when = wording.when(catalogue, read_back.start, window)
    if read_back.recurrence is None:
        yield when
        return
    rhythm = wording.recurrence(read_back.recurrence, catalogue.local_date(read_back.start))
    pattern = (
        _("%(rhythm)s, from %(when)s") if read_back.recurrence.count else _("%(rhythm)s, from %(when)s, no end date")
    )
    yield pattern % {"rhythm": rhythm, "when": when}
    for day, other in read_back.exceptions.items():
        yield _exception(catalogue, day, other, window)


def _exception(catalogue: Catalogue, day: date, other: datetime | None, window: int) -> str:
    if other is None:
        return _("%(day)s is not free: no visit that time") % {"day": wording.day(catalogue, day)}
    return _("%(day)s is not free at that time: %(other)s instead (or say “skip”)") % {
        "day": wording.day(catalogue, day),
        "other": wording.when(catalogue, other, window),
    }


def _wish(catalogue: Catalogue, wish: Wish) -> str:
    names = get_day_names("wide", locale=wording.language())
    first, last = (wording.day(catalogue, day) if day else "" for day in (wish.first_day, wish.last_day))
    earliest, latest = wording.clock(catalogue, wish.earliest), wording.clock(catalogue, wish.latest)
    parts = [wording.listing([names[day] for day in sorted(wish.weekdays)]) if len(wish.weekdays) < 7 else ""]
    if first and first == last:
        parts.append(first)
    else:
        parts.append(_("from %(start)s") % {"start": first} if first else "")
        parts.append(_("until %(end)s") % {"end": last} if last else _("for 30 days"))
    if wish.earliest == wish.latest:
        parts.append(earliest)
    else:
        parts.append(_("no earlier than %(time)s") % {"time": earliest} if wish.earliest != time.min else "")
        parts.append(_("no later than %(time)s") % {"time": latest} if wish.latest != time.max else "")
    return _("Waitlist: %(wish)s") % {"wish": ", ".join(filter(None, parts))}


def move(catalogue: Catalogue, booking: BookingRecord, start: datetime, technician: str) -> str:
    window, person = booking.arrival_window_minutes, catalogue.technician_by_key.get(technician)
    return _listed(
        _("Here is the change:"),
        (
            _title(booking),
            _("Now: %(when)s") % {"when": wording.when(catalogue, booking.start, window)},
            _("New time: %(when)s") % {"when": wording.when(catalogue, start, window)},
            _("with %(name)s") % {"name": person.name} if person else "",
            str(booking.address or ""),
            _("Same price: %(price)s") % {"price": wording.money(catalogue, booking.price, booking.quote.currency)},
        ),
    )


def cancellation(catalogue: Catalogue, booking: BookingRecord, *, late: bool) -> str:
    warning = _("It starts in less than %(hours)d h, so this will count as a late cancellation")
    return _listed(
        _("Here is the booking to cancel:"),
        (
            _title(booking),
            wording.when(catalogue, booking.start, booking.arrival_window_minutes),
            _("Only this visit; the rest of the series stays") if booking.series else "",
            warning % {"hours": catalogue.policy.cancel_hours} if late else "",
        ),
    )


def _title(booking: BookingRecord) -> str:
    return f"{wording.text(booking.service_name)}, {booking.contact.name} ({booking.reference})"


def _contact(catalogue: Catalogue, contact: Contact) -> str:
    return ", ".join(filter(None, (contact.name, wording.phone(catalogue, contact.phone), contact.email)))


def _listed(heading: str, lines: Iterable[str]) -> str:
    return "\n".join((heading, *(f"- {capitalised(line)}" for line in lines if line)))
