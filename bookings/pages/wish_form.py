"""The days and hours that someone on the waitlist could come."""

from datetime import time

from django.utils import timezone
from django.utils.translation import gettext as _

from bookings.actions.waitlist import DEFAULT_WAIT
from bookings.errors import Invalid
from bookings.messaging.folder import has_mail_server
from bookings.messaging.sms import can_send_sms
from bookings.scheduling.catalogue import Catalogue, Service
from bookings.scheduling.wishes import Wish

from .draft import Draft, read_day
from .fields import Choice, Field, weekday_choices
from .series_form import working_days

PARTS_OF_DAY = {
    "morning": (time.min, time(11, 59)),
    "afternoon": (time(12), time(17, 59)),
    "evening": (time(17), time.max),
}


def suggest_days(catalogue: Catalogue, draft: Draft) -> None:
    today = catalogue.local_date(timezone.now())
    for name, day in {"wish.from": today, "wish.to": today + DEFAULT_WAIT}.items():
        draft[name] = draft[name] or day.isoformat()


def needs_email(catalogue: Catalogue) -> bool:
    """When it is the one way to send an offer."""
    return has_mail_server() and not can_send_sms(catalogue.id)


def wish_fields(catalogue: Catalogue, service: Service) -> list[Field]:
    from_today = {"min": catalogue.local_date(timezone.now()).isoformat()}
    days = weekday_choices(catalogue, working_days(catalogue, service))
    labels = {"": _("Any time"), "morning": _("Morning"), "afternoon": _("Afternoon"), "evening": _("Evening")}
    return [
        Field("wish.from", _("First day"), "date", attributes=from_today, layout="half"),
        Field("wish.to", _("Last day"), "date", attributes=from_today, layout="half"),
        Field(
            "wish.weekdays", _("Days that suit you"), "checkbox", days, _("Any day, if none is ticked"), layout="chips"
        ),
        Field("wish.part", _("Time of day"), "select", [Choice(*each) for each in labels.items()], layout="half"),
    ]


def read_wish(draft: Draft) -> Wish:
    days = {name: read_day(draft[name]) for name in ("wish.from", "wish.to")}
    if unreadable := [name for name, day in days.items() if draft[name] and not day]:
        raise Invalid(dict.fromkeys(unreadable, _("Write the date like 2027-03-24.")))
    earliest, latest = PARTS_OF_DAY.get(draft["wish.part"], (time.min, time.max))
    return Wish(
        first_day=days["wish.from"],
        last_day=days["wish.to"],
        weekdays=draft.weekdays("wish.weekdays") or frozenset(range(7)),
        earliest=earliest,
        latest=latest,
    )
