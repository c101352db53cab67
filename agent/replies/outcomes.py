"""What was done, and the bookings that a customer has."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from agent.state import Goal, ReadBack
from bookings import wording
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue


def done(catalogue: Catalogue, read_back: ReadBack, record: BookingRecord | None) -> str:
    if record is None:
        return _("You are on the waitlist. We will write to you as soon as a matching time frees up.")
    parts = {
        "when": wording.when(catalogue, record.start, record.arrival_window_minutes),
        "crew": _crew(catalogue, record),
        "reference": record.reference,
    }
    if read_back.goal is Goal.CANCEL:
        return _("Your booking %(reference)s is cancelled.") % parts
    if read_back.goal is Goal.MOVE:
        text = _("It's moved: %(when)s, with %(crew)s. Your reference is still %(reference)s.")
    elif read_back.recurrence:
        text = _("Your visits are booked! The first is on %(when)s, with %(crew)s. Its reference is %(reference)s.")
    else:
        text = _("You're booked! See you on %(when)s, with %(crew)s. Your reference is %(reference)s.")
    recap = _("A confirmation is on its way by e-mail.") if record.contact.email else ""
    return f"{text % parts} {recap}".strip()


def one_line(catalogue: Catalogue, booking: BookingRecord) -> str:
    when = wording.when(catalogue, booking.start, booking.arrival_window_minutes)
    return f"{wording.text(booking.service_name)}, {when}"


def history(catalogue: Catalogue, upcoming: Sequence[BookingRecord], last: BookingRecord | None) -> str:
    lines = [_("Here is what I found:") if upcoming else _("I found no upcoming booking.")]
    for booking in upcoming:
        parts = (
            one_line(catalogue, booking),
            _("with %(name)s") % {"name": _crew(catalogue, booking)},
            wording.money(catalogue, booking.price, booking.quote.currency),
            _("cancelled") if booking.status == "cancelled" else "",
        )
        lines.append(f"- {', '.join(filter(None, parts))} ({booking.reference})")
    if last and last not in upcoming:
        lines.append(_("Your last visit: %(booking)s.") % {"booking": one_line(catalogue, last)})
    return "\n".join(lines)


def _crew(catalogue: Catalogue, booking: BookingRecord) -> str:
    return wording.listing([catalogue.technician_by_key[key].name for key in booking.crew])
