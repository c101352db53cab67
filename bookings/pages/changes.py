"""Moves and cancellations. A GET only asks, so a mail scanner that follows a link changes nothing."""

from dataclasses import dataclass
from datetime import datetime

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from bookings.actions.cancel import cancel
from bookings.actions.reschedule import reschedule
from bookings.actions.series_changes import cancel_following, move_following
from bookings.errors import IdempotencyMismatch, NotFound, Problem, SeriesClash, SlotTaken, TermsChanged
from bookings.limits.rates import Activity
from bookings.models import Booking
from bookings.orders import Move
from bookings.queries.bookings import get_booking_by_token
from bookings.queries.series import get_series_by_token
from bookings.records import BookingRecord, SeriesRecord

from .draft import Draft, read_instant
from .fields import Choice, Field, render_form
from .order_form import read_technician, technician_fields
from .picker import build_picker, turn_page
from .series_form import clash_fields, read_exceptions
from .site import CUSTOMER, Site, business_page
from .summary import booking_summary, dated


@dataclass(frozen=True)
class Change:
    """A visit's own token proves that visit alone; `series` is set when the link was the series'."""

    site: Site
    draft: Draft
    record: BookingRecord
    series: SeriesRecord | None

    @property
    def following(self) -> SeriesRecord | None:
        """The series, if the customer has asked to change the later visits too."""
        return self.series if self.draft["scope"] == "following" else None

    @property
    def move(self) -> Move:
        catalogue = self.site.catalogue
        service = catalogue.service_by_key[self.record.service]
        return Move(self.record.reference, read_technician(catalogue, service, self.draft))

    def home(self, **query: str) -> str:
        owner = self.series or self.record
        return self.site.url("series" if self.series else "booking", owner.reference, owner.token, **query)

    def scope_fields(self) -> list[Field]:
        if self.series is None or self.series.ended:
            return []
        self.draft["scope"] = self.draft["scope"] or "one"
        choices = [Choice("one", _("Only this visit")), Choice("following", _("This visit and all the following"))]
        return [Field("scope", _("Which visits?"), "radio", choices, required=True)]

    def render(
        self, template: str, groups: dict[str, list[Field]], problem: Problem | None, **context: object
    ) -> HttpResponse:
        shared = {"summary": booking_summary(self.site.catalogue, self.record), "home": self.home()}
        return render_form(self.site, template, self.draft, groups, problem, **shared, **context)


def _open(site: Site, reference: str, token: str, visit: str) -> Change:
    draft = Draft.posted(site.request)
    if not visit:
        return Change(site, draft, get_booking_by_token(site.catalogue.id, reference, token), None)
    series = get_series_by_token(site.catalogue.id, reference, token)
    for record in series.bookings:
        if record.reference == visit:
            return Change(site, draft, record, series)
    raise NotFound


@business_page(posts=True, private=True, buttons={"confirm": Activity.BOOKINGS})
def move_page(site: Site, reference: str, token: str, visit: str = "") -> HttpResponse:
    change = _open(site, reference, token, visit)
    draft = change.draft
    verb, argument = draft.command
    if verb == "slot":
        draft.forget("exceptions.", "idempotency_key")
        draft["start"] = argument
    start = read_instant(draft["start"])
    if start and verb == "confirm":
        return _move(change, start)
    if start and (verb == "slot" or (verb == "stay" and draft["step"] == "agree")):
        return _ask_to_move(change, start)
    turn_page(draft)
    return _pick_time(change)


def _pick_time(change: Change, problem: Problem | None = None) -> HttpResponse:
    catalogue, record = change.site.catalogue, change.record
    window = record.arrival_window_minutes
    if not change.draft["month"]:
        change.draft["day"] = change.draft["day"] or catalogue.local_date(record.start).isoformat()
    try:
        picker = build_picker(catalogue, change.move, CUSTOMER, change.draft, window)
    except Problem as refusal:
        return change.site.render("refused", {"home": change.home()}, refusal)
    filters = technician_fields(catalogue, catalogue.service_by_key[record.service])
    return change.render("move", {"filters": filters}, problem, step="when", picker=picker, window=window)


def _ask_to_move(change: Change, start: datetime, problem: Problem | None = None) -> HttpResponse:
    catalogue, record = change.site.catalogue, change.record
    window = record.arrival_window_minutes
    clashes = clash_fields(catalogue, problem.clashes, window) if isinstance(problem, SeriesClash) else []
    return change.render(
        "move_confirm",
        {"scope": change.scope_fields(), "clashes": clashes},
        problem,
        step="agree",
        before=dated(catalogue, record.start, window),
        after=dated(catalogue, start, window),
        terms={"sequence": str(record.sequence)},
    )


def _move(change: Change, start: datetime) -> HttpResponse:
    business_id, draft = change.site.catalogue.id, change.draft
    try:
        if series := change.following:
            move_following(
                business_id=business_id,
                actor=change.site.actor,
                series=series.reference,
                move=change.move,
                start=start,
                exceptions=read_exceptions(draft),
                idempotency_key=draft["idempotency_key"],
            )
        else:
            reschedule(
                business_id=business_id,
                actor=change.site.actor,
                move=change.move,
                start=start,
                terms=draft.terms,
                idempotency_key=draft["idempotency_key"],
            )
    except SeriesClash as clash:
        return _ask_to_move(change, start, clash)
    except IdempotencyMismatch:
        return _pick_time(change, TermsChanged())
    except SlotTaken:
        return _pick_time(change, SlotTaken(_("Sorry, that time has just been taken. Your booking has not changed.")))
    except Problem as problem:
        return _pick_time(change, problem)
    return change.site.redirect(change.home(done="moved"))


@business_page(posts=True, private=True, buttons={"confirm": Activity.BOOKINGS})
def cancel_page(site: Site, reference: str, token: str, visit: str = "") -> HttpResponse:
    change = _open(site, reference, token, visit)
    record, now, problem = change.record, timezone.now(), None
    if change.draft.command[0] == "confirm":
        try:
            _cancel(change)
        except Problem as refusal:
            problem = refusal
        else:
            return site.redirect(change.home(done="cancelled"))
    if record.status == Booking.Status.CANCELLED:
        return site.redirect(change.home())
    try:
        record.check_cancellable(CUSTOMER, now)
    except Problem as refusal:
        return site.render("refused", {"home": change.home()}, refusal)
    late = record.cancels_late(site.catalogue, CUSTOMER, now)
    terms = {"sequence": str(record.sequence), "late": str(late)}
    when = dated(site.catalogue, record.start, record.arrival_window_minutes)
    return change.render("cancel", {"scope": change.scope_fields()}, problem, late=late, terms=terms, when=when)


def _cancel(change: Change) -> None:
    catalogue, record, terms = change.site.catalogue, change.record, change.draft.terms
    if (series := change.following) is None:
        cancel(business_id=catalogue.id, actor=change.site.actor, reference=record.reference, terms=terms)
        return
    if record.status != Booking.Status.CANCELLED:
        terms.check_booking(sequence=record.sequence, late=record.cancels_late(catalogue, CUSTOMER, timezone.now()))
    cancel_following(
        business_id=catalogue.id, actor=change.site.actor, series=series.reference, reference=record.reference
    )
