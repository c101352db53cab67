"""Keeps one phone number or e-mail address from filling a calendar online."""

from django.conf import settings
from django.db.models import Count, F, Q
from django.db.models.functions import Coalesce
from django.utils.translation import ngettext

from bookings.actors import Channel
from bookings.contacts import Contact
from bookings.errors import NotBookable, NotOnline
from bookings.models import Booking, WaitlistEntry

from .desk import Desk

# What the office booked is left out, or a stranger could count a customer's visits by booking up to the cap.
_OFFICE_CHANNELS = (Channel.ADMIN, Channel.IMPORT, Channel.COMMAND)


def check_booking_quota(desk: Desk, contact: Contact) -> None:
    """A series counts as one booking. `contact` has been cleaned."""
    if _applies(desk):
        coming = Booking.objects.filter(_online_by(contact), status=Booking.Status.CONFIRMED, start_at__gt=desk.now)
        _check(desk, contact, coming.aggregate(n=Count(Coalesce("series_id", -F("id")), distinct=True))["n"])


def check_waitlist_quota(desk: Desk, contact: Contact) -> None:
    """Each place in line can come to hold a slot, so they have the same cap."""
    if _applies(desk):
        in_line = (WaitlistEntry.Status.WAITING, WaitlistEntry.Status.OFFERED)
        today = desk.catalogue.local_date(desk.now)
        waiting = WaitlistEntry.objects.filter(_online_by(contact), status__in=in_line, last_day__gte=today)
        _check(desk, contact, waiting.count())


def _applies(desk: Desk) -> bool:
    return settings.RATE_LIMITS and not desk.actor.is_staff


def _online_by(contact: Contact) -> Q:
    given = [pair for pair in (("contact_phone", contact.phone), ("contact_email", contact.email)) if pair[1]]
    return Q(*given, _connector=Q.OR) & ~Q(channel__in=_OFFICE_CHANNELS)


def _check(desk: Desk, contact: Contact, held: int) -> None:
    most, proof = desk.catalogue.policy.max_future_bookings, desk.actor.proof
    if held < most:
        return
    # Anyone can type a contact. Only its proven owner learns more than a blocked customer would.
    if proof is None or {contact.phone, contact.email} - {"", proof.contact}:
        raise NotOnline
    message = ngettext(
        "We take %(n)d booking at a time online. Please contact us for another.",
        "We take %(n)d bookings at a time online. Please contact us for another.",
        most,
    )
    raise NotBookable(message % {"n": most}, reason="too_many_bookings")
