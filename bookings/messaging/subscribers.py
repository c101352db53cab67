"""Which events call for a message or a reminder."""

from datetime import datetime

from bookings.actors import ActorKind
from bookings.models import Booking, Event
from bookings.models.messages import Kind, Message, Status
from bookings.outbox import Subscriber, Work
from bookings.tenancy import scope

from .delivery import LONGEST_WAIT, MOST_ATTEMPTS, SLOW_TIMER, TIMER, dispatch, give_up, is_long, prepare, schedule
from .preferences import message_settings
from .reminders import plan_reminders

KINDS = {
    "booking.created": Kind.RECAP,
    "booking.recap_requested": Kind.RECAP,
    "booking.moved": Kind.CHANGE,
    "booking.amended": Kind.AMENDMENT,
    "booking.cancelled": Kind.CANCELLATION,
    "booking.restored": Kind.RECAP,
    "booking.on_the_way": Kind.ON_THE_WAY,
    "series.created": Kind.SERIES_RECAP,
    "series.released": Kind.SERIES_RECAP,
    "series.moved": Kind.SERIES_CHANGE,
    "series.amended": Kind.SERIES_CHANGE,
    "series.rest_declined": Kind.SERIES_CHANGE,
    "series.cancelled": Kind.SERIES_CANCELLATION,
    "waitlist.joined": Kind.WAITING,
    "waitlist.offered": Kind.OFFER,
    "verification.requested": Kind.CODE,
}
_COLUMNS = {
    "booking": "booking_id",
    "series": "series_id",
    "waitlist": "waitlist_entry_id",
    "verification": "verification_id",
}
_CHANGES_REMINDERS = frozenset(
    {"booking.created", "booking.moved", "booking.cancelled", "booking.restored", "booking.reopened"}
)
_CHANGES_MANY_REMINDERS = frozenset({"bookings.imported", "message_settings.changed"})
_BATCH = 200


def _calls_for_message(event: Event) -> bool:
    # No message gives the notes, so one about them alone would say nothing new.
    return event.kind in KINDS and bool(event.data.get("notify", True)) and event.data.get("fields") != ["notes"]


def _only_changes_reminders(event: Event) -> bool:
    return event.kind in _CHANGES_REMINDERS | _CHANGES_MANY_REMINDERS and not _calls_for_message(event)


def _message_for(event: Event, source: str) -> Message:
    """Its customer is read from its subject as it leaves, since a merge may have removed the one in the event."""
    key, kind, data = f"event:{event.pk}", KINDS[event.kind], event.data
    if stored := Message.objects.select_for_update(no_key=True).filter(key=key).first():
        return stored
    start = data.get("start") if kind is Kind.OFFER else data.get("changes", {}).get("start", [None])[0]
    asked_for = event.actor_kind == ActorKind.CUSTOMER or event.kind == "booking.recap_requested"
    return Message(
        key=key,
        kind=kind,
        status=Status.SKIPPED if _only_records_the_past(event) else Status.SCHEDULED,
        source=source,
        sequence=data["sequence"] if "sequence" in data else _sequence_now(event),
        due_at=event.at,
        visit_at=start and datetime.fromisoformat(start),
        awaited=asked_for or kind in (Kind.ON_THE_WAY, Kind.CODE),
        **{_COLUMNS[event.kind.partition(".")[0]]: event.subject_id},
    )


def _only_records_the_past(event: Event) -> bool:
    """The office is entering or correcting a visit that has begun, or calling off one that is over."""
    if event.kind == "booking.cancelled":
        return Booking.objects.filter(pk=event.subject_id or 0, end_at__lte=event.at).exists()
    if event.kind in ("booking.created", "booking.moved", "booking.amended"):
        start = event.data.get("start")
        begun = Booking.objects.filter(pk=event.subject_id or 0, start_at__lte=event.at)
        return datetime.fromisoformat(start) <= event.at if start else begun.exists()
    return False


def _sequence_now(event: Event) -> int:
    """Otherwise an earlier move would pass for a later one, and a recap that was asked for would be skipped."""
    if event.kind != "booking.recap_requested":
        return 0
    return Booking.objects.values_list("sequence", flat=True).get(pk=event.subject_id or 0)


def _tell(work: Work) -> None:
    """One job for both the message and the reminders, since every booking pays for each job that it causes."""
    if (event := work.event) is None or event.subject_id is None:
        return
    with scope(work.business_id):
        preferences = message_settings()
        message = _message_for(event, work.source) if _calls_for_message(event) else None
        if message and is_long(message):
            if message.pk is None:
                schedule(message, message.due_at)
            return
        send = message and prepare(message, preferences)
        if event.kind in _CHANGES_REMINDERS:
            plan_reminders([event.subject_id], preferences, event.at)
    if message and send:
        dispatch(message, send)


def _give_up(work: Work) -> None:
    if work.event and _calls_for_message(work.event):
        with scope(work.business_id):
            give_up(_message_for(work.event, work.source))


def _plan_many(work: Work) -> None:
    if visits := [each for each in work.events if each.kind in _CHANGES_REMINDERS]:
        with scope(work.business_id):
            ids = [each.subject_id or 0 for each in visits]
            untold = {each.subject_id or 0 for each in visits if each.kind != "booking.created"}
            plan_reminders(ids, message_settings(), visits[0].at, untold=untold)
    for event in work.events:
        if event.kind in _CHANGES_MANY_REMINDERS:
            _plan_all(work, event)


def _plan_all(work: Work, event: Event) -> None:
    has_new_lead_times = "reminder_hours" in event.data.get("fields", ())
    with scope(work.business_id):
        coming = Booking.objects.filter(start_at__gt=event.at, status=Booking.Status.CONFIRMED)
        if "booking_ids" in event.data:
            coming = coming.filter(pk__in=event.data["booking_ids"])
        ids = list(coming.order_by("start_at").values_list("id", flat=True))
    for first in range(0, len(ids), _BATCH):
        with scope(work.business_id):
            batch = ids[first : first + _BATCH]
            plan_reminders(batch, message_settings(), event.at, untold=batch if has_new_lead_times else ())


MESSAGES = Subscriber(
    name="messages",
    handle=_tell,
    wants=_calls_for_message,
    most_attempts=MOST_ATTEMPTS,
    longest_wait=LONGEST_WAIT,
    on_giving_up=_give_up,
)
REMINDERS = Subscriber(name="reminders", handle=_plan_many, wants=_only_changes_reminders, takes_batches=True)

ALL = [MESSAGES, REMINDERS, TIMER, SLOW_TIMER]
