"""When a matching slot frees up, it is held for the first in line, who gets a link; then for the next."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

from django.utils.translation import gettext as _

from bookings import geo
from bookings.actors import WORKER, Actor
from bookings.contacts import Contact, clean_contact
from bookings.errors import Invalid, NotBookable, Problem
from bookings.models import WaitlistEntry
from bookings.orders import TO_BOOK, CheckedOrder, Order, Terms, check_audience, check_day, check_order
from bookings.outbox import Subscriber, Work, set_timer
from bookings.queries.bookings import find_record
from bookings.queries.waitlist import entry_record, find_entry, open_offer
from bookings.records import BookingRecord, WaitlistRecord
from bookings.scheduling.hours import DAY_MINUTES, ONE_DAY, instant, wall_time
from bookings.scheduling.ranking import best_slots, place
from bookings.scheduling.refusals import Refused
from bookings.scheduling.slots import free_starts
from bookings.scheduling.wishes import Wish
from bookings.tenancy import scope

from .assigning import take_own_hold
from .book import book_checked, request_columns
from .customers import match_customer
from .desk import Desk, locked_calendar
from .holds import save_hold
from .quotas import check_waitlist_quota
from .receipts import Attempt

Status = WaitlistEntry.Status

OFFER_LASTS = timedelta(hours=2)
SHORTEST_OFFER = timedelta(minutes=15)
DEFAULT_WAIT = timedelta(days=30)
IN_LINE = (Status.WAITING, Status.OFFERED)
MAY_FREE_TIME = frozenset(
    {
        *("booking.cancelled", "booking.moved", "booking.no_show", "hold.expired", "hold.released"),
        *("time_off.removed", "extra_hours.added", "business.changed", "waitlist.joined"),
    }
)


def join_waitlist(
    *, business_id: int, actor: Actor, order: Order, wish: Wish, contact: Contact, idempotency_key: str = ""
) -> WaitlistRecord:
    """Keeps the wish's days, weekdays and bounds. With no last day, the customer waits for 30 days."""
    geo.locate(business_id, order.address)
    with locked_calendar(business_id, actor) as desk:
        catalogue, today = desk.catalogue, desk.catalogue.local_date(desk.now)
        attempt = Attempt(desk, idempotency_key, "waitlist", order, wish, contact)
        if attempt.receipt:
            return entry_record(catalogue, find_entry(attempt.receipt.reference))
        contact = clean_contact(contact, country=catalogue.country, language=catalogue.language)
        first = max(wish.first_day or today, today)
        check_day(first, "from")
        last = wish.last_day or first + DEFAULT_WAIT
        check_day(last, "to")
        if last < first or wish.latest < wish.earliest or not wish.weekdays:
            raise Invalid({"to": _("No day and time to come fits this wish.")})
        checked = check_order(catalogue, order, actor, TO_BOOK, geocoded=geo.known_point(order.address))
        attempt.refuse_reuse()
        check_audience(checked.service, actor)
        match_customer(desk, contact)
        check_waitlist_quota(desk, contact)

        entry = WaitlistEntry.objects.create(
            **request_columns(desk, checked, contact),
            technician_id=catalogue.technician_by_key[order.technician].id if order.technician else None,
            first_day=first,
            last_day=last,
            weekdays=sorted(wish.weekdays),
            earliest=wish.earliest,
            latest=wish.latest,
        )
        desk.emit("waitlist.joined", entry.pk, reference=entry.reference, service=order.service)
        attempt.keep("waitlist", entry.reference)
        return entry_record(catalogue, entry)


def accept_offer(*, business_id: int, actor: Actor, reference: str) -> BookingRecord:
    """Books the slot on offer at the price on offer. Accepting twice books once."""
    with _as_holder(business_id, actor, reference) as (desk, entry):
        if entry.booking:
            return find_record(desk.catalogue, entry.booking.reference)
        offer = open_offer(entry)
        if offer is None:
            raise NotBookable(_("This offer has ended."), reason="offer_ended")
        checked = _checked_order(desk, entry)
        Terms(price=offer.price).check_quote(desk.catalogue, checked.quote)
        record = book_checked(desk, checked, entry.contact, offer.start)
        _set_status(desk, entry, Status.BOOKED, "waitlist.booked", booking_id=record.id)
        return record


def decline_offer(*, business_id: int, actor: Actor, reference: str) -> WaitlistRecord:
    """The slot goes to the next in line, and this customer keeps their place for another."""
    with _as_holder(business_id, actor, reference) as (desk, entry):
        if entry.status == Status.OFFERED:
            take_own_hold(desk)
            _set_status(desk, entry, Status.WAITING, "waitlist.declined")
        return entry_record(desk.catalogue, entry)


def leave_waitlist(*, business_id: int, actor: Actor, reference: str) -> WaitlistRecord:
    with _as_holder(business_id, actor, reference) as (desk, entry):
        if entry.status in IN_LINE:
            take_own_hold(desk)
            _set_status(desk, entry, Status.LEFT, "waitlist.left")
        return entry_record(desk.catalogue, entry)


@contextmanager
def _as_holder(business_id: int, actor: Actor, reference: str) -> Iterator[tuple[Desk, WaitlistEntry]]:
    with locked_calendar(business_id, actor) as desk:
        entry = find_entry(reference)
        yield replace(desk, actor=replace(actor, visitor=_visitor(entry))), entry


def _visitor(entry: WaitlistEntry) -> str:
    return f"waitlist:{entry.token}"


def _checked_order(desk: Desk, entry: WaitlistEntry) -> CheckedOrder:
    """As the worker, since who may book this service was checked on joining."""
    catalogue = desk.catalogue
    technician = catalogue.technician_by_id[entry.technician_id].key if entry.technician_id else ""
    order = Order(catalogue.service_by_id[entry.service_id].key, entry.answers, entry.address, technician, entry.notes)
    return check_order(catalogue, order, WORKER, TO_BOOK, geocoded=entry.place)


def _set_status(desk: Desk, entry: WaitlistEntry, status: Status, kind: str, **columns: object) -> None:
    for column, value in {"status": status, **columns}.items():
        setattr(entry, column, value)
    entry.save()
    desk.emit(kind, entry.pk, reference=entry.reference, start=entry.offer_start, notify=status == Status.OFFERED)


def _go_down_the_line(work: Work) -> None:
    in_line = WaitlistEntry.objects.filter(status__in=IN_LINE)
    with scope(work.business_id):
        references = list(in_line.order_by("id").values_list("reference", flat=True))
    # One lock an entry, so that customers' bookings slip in between.
    for reference in references:
        with _as_holder(work.business_id, WORKER, reference) as (desk, entry):
            _attend_to(desk, entry)


def _attend_to(desk: Desk, entry: WaitlistEntry) -> None:
    if entry.status not in IN_LINE or open_offer(entry):
        return
    today = desk.catalogue.local_date(desk.now)
    if entry.last_day < today:
        _set_status(desk, entry, Status.EXPIRED, "waitlist.expired")
        return
    if entry.status == Status.OFFERED:
        take_own_hold(desk)
        _set_status(desk, entry, Status.WAITING, "waitlist.lapsed")
    # Each midnight brings a new day within the horizon, and ends some waits.
    set_timer(OFFERS.name, instant(wall_time(today, DAY_MINUTES, desk.catalogue.zone)))
    # A request that the catalogue no longer allows stays in line, where the office can see it.
    with suppress(Problem, Refused):
        _offer_a_slot(desk, entry)


def _offer_a_slot(desk: Desk, entry: WaitlistEntry) -> None:
    catalogue, checked = desk.catalogue, _checked_order(desk, entry)
    today = catalogue.local_date(desk.now)
    first, last = max(entry.first_day, today), min(entry.last_day, today + ONE_DAY * catalogue.policy.horizon_days)
    search = desk.search(checked.visit, [first, last], technician=checked.technician)
    search = replace(search, now=desk.now + SHORTEST_OFFER)
    wish = replace(entry.wish, excluded_starts=frozenset(entry.passed))
    for slot in best_slots(search, wish.within(first, last), count=1):
        expires_at = min(desk.now + OFFER_LASTS, slot.start - timedelta(hours=catalogue.policy.notice_hours))
        save_hold(desk, desk.actor.visitor, checked.visit, slot.start, place(search, slot.start), expires_at)
        # Otherwise the first in line would be offered every start of a freed afternoon before the next heard of one.
        passed = sorted({*entry.passed, *free_starts(search, first, last)})
        offer = {"offer_start": slot.start, "offer_price": checked.quote.price, "offer_expires_at": expires_at}
        _set_status(desk, entry, Status.OFFERED, "waitlist.offered", passed=passed, **offer)


OFFERS = Subscriber(
    name="waitlist", handle=_go_down_the_line, wants=lambda event: event.kind in MAY_FREE_TIME, takes_batches=True
)
