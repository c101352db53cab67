"""The way to an existing booking: proof, which one, then what was asked about it."""

from dataclasses import replace

from agent.language.when import When, anchored
from agent.understanding.commands import ChooseBooking
from agent.understanding.windows import when_in
from bookings.records import BookingRecord
from bookings.scheduling.answers import clean_answer
from bookings.scheduling.hours import DAY_MINUTES
from bookings.scheduling.refusals import Flaw

from .amending import missing_from_amendment
from .identity import ask_for_proof
from .outcomes import Found, Link, Notice, Whereabouts
from .preferences import revise
from .requests import finish
from .search import search
from .state import Ask, Draft, Goal
from .turn import Refusal, Turn

MOST_LISTED = 5
MOST_RECAPS = 3


def choose_booking(turn: Turn, command: ChooseBooking) -> None:
    draft = turn.draft
    if draft.goal.is_new_visit:
        if not (turn.passes_on or turn.questions):
            raise Refusal("no_request", "Call start_request first.")
        return
    if command.reference:
        if all(each.reference != command.reference for each in turn.reachable_bookings()):
            raise Refusal(
                "not_theirs", "This customer has proved no such booking. Describe it by its day, or not at all."
            )
        if draft.target != command.reference:
            draft.target, draft.service, draft.passed = command.reference, "", []
            draft.forget_slots()
    elif command.on or command.service:
        draft.meant, draft.meant_service = when_in(command.on) if command.on else None, command.service
        if (booking := turn.target()) and not _fits(turn, booking):
            draft.target, draft.service, draft.passed = "", "", []
            draft.forget_slots()


def manage(turn: Turn) -> Ask | None:
    """What to ask next. None when the graph must come round again first."""
    draft, reachable = turn.draft, turn.reachable_bookings()
    if draft.goal is Goal.REBOOK:
        return _rebook(turn, reachable)
    upcoming = turn.upcoming(reachable)
    possible = upcoming
    if draft.goal is Goal.UNDO:
        possible = [each for each in reachable if each.status == "cancelled" and each.start > turn.now]
    named = [each for each in reachable if each.reference == draft.target]
    if draft.goal is Goal.CANCEL and draft.meant and not (named or any(_fits(turn, each) for each in upcoming)):
        # Offering to cancel another visit in its place would invite a hasty yes.
        named = [each for each in reachable if each.status == "cancelled" and _fits(turn, each)][-1:]
    if not (possible or named) and turn.proof is None and not (draft.goal is Goal.UNDO and reachable):
        return ask_for_proof(turn)
    if draft.goal is Goal.UNDO and not (possible or named):
        turn.tell(Notice.NOTHING_TO_UNDO)
        return finish(turn)
    if draft.goal is Goal.FIND or not (possible or named):
        past = [each for each in reachable if each.status != "cancelled" and each.end <= turn.now]
        turn.tell(Found(tuple(named or upcoming[:MOST_LISTED]), past[-1] if past else None))
        return finish(turn)

    meant = named or _described(turn, possible)
    if len(meant) > 1:
        turn.listed = meant[:MOST_LISTED]
        draft.listed = {each.reference: each.start for each in turn.listed}
        return Ask.BOOKING
    draft.target = meant[0].reference
    return _act_on(turn, meant[0])


def _fits(turn: Turn, booking: BookingRecord) -> bool:
    draft = turn.draft
    return draft.meant_service in ("", booking.service) and (draft.meant or When()).allows(turn.local(booking.start))


def _described(turn: Turn, possible: list[BookingRecord]) -> list[BookingRecord]:
    """Those that fit the service and the day that the customer mentioned. A series with no day is its next visit."""
    draft = turn.draft
    if draft.meant or draft.meant_service:
        of_that_service = [each for each in possible if each.service == draft.meant_service]
        on_that_day = [each for each in possible if draft.meant and draft.meant.allows(turn.local(each.start))]
        fitting = [each for each in possible if _fits(turn, each)] or on_that_day or of_that_service
        if draft.meant and not on_that_day and not turn.before.draft.listed:
            turn.tell(Notice.NONE_AS_DESCRIBED)
        possible = fitting or possible
    elif latest := [each for each in possible if each.reference == turn.memory.latest and not each.series]:
        return latest
    is_one_series = len({each.series or each.reference for each in possible}) == 1
    is_next = draft.goal is Goal.TRACK or (
        is_one_series and (draft.following or draft.meant or draft.goal is Goal.RECAP)
    )
    return possible[:1] if is_next else possible


def _act_on(turn: Turn, booking: BookingRecord) -> Ask | None:
    draft = turn.draft
    draft.following &= bool(booking.series)
    if (booking.status == "cancelled") != (draft.goal is Goal.UNDO) and draft.goal is not Goal.RECAP:
        turn.tell(Notice.NOTHING_TO_UNDO if draft.goal is Goal.UNDO else Notice.ALREADY_CANCELLED)
        return finish(turn)
    if draft.following and turn.proof is None and booking.series not in turn.memory.identity.references:
        return ask_for_proof(turn)  # The link to one visit does not open the others.
    turn.listed = [booking]
    match draft.goal:
        case Goal.RECAP:
            return _resend_recap(turn, booking)
        case Goal.TRACK:
            return _track(turn, booking)
        case Goal.MOVE:
            return _move(turn, booking)
        case Goal.AMEND:
            draft.service = booking.service
            return None if draft.said else missing_from_amendment(turn, booking) or Ask.CONFIRMATION
    return Ask.CONFIRMATION


def _move(turn: Turn, booking: BookingRecord) -> Ask:
    draft = turn.draft
    booking.check_movable(turn.catalogue, turn.actor, turn.now)
    if not draft.passed:
        _read_against(turn, booking)
    if draft.when is None:
        return Ask.WHEN
    if draft.chosen:
        return Ask.CONFIRMATION
    if not draft.offered:
        search(turn)
    if draft.offered:
        return Ask.CHOICE
    turn.tell(Notice.NO_OTHER_TIME)
    return Ask.PERSON


def _read_against(turn: Turn, booking: BookingRecord) -> None:
    """What was said before the booking was known: "Wednesday instead", "an hour later", "my Thursday visit"."""
    draft, start = turn.draft, turn.local(booking.start)
    said, draft.when = draft.when, None
    if said and len(said.weekdays) > 1:
        said = replace(said, weekdays=said.weekdays - {start.weekday()})
    if said and abs(said.step_minutes) >= DAY_MINUTES and not (said.names_hours or said.names_days):
        said = replace(said, same_time=True)  # "A week later."
    is_relative = said and (said.shift or said.step_minutes or said.anytime)
    only_names_it = (
        said and not is_relative and said.allows(start) and (said.date or said.time) and not said.alternatives
    )
    if said and not only_names_it and (is_relative or said.names_days or said.names_hours):
        revise(draft, anchored(said, start, turn.today), [start])
    draft.passed = [booking.start]


def _track(turn: Turn, booking: BookingRecord) -> Ask | None:
    if turn.catalogue.local_date(booking.start) > turn.today or not booking.address:
        turn.tell(Found((booking,)))
    else:
        turn.tell(Whereabouts(booking, turn.repository.visits_before(booking)))
        # Once the time has come and nobody has set off, only the office knows more.
        turn.passes_on = turn.now >= booking.start and not (booking.started_at or booking.on_the_way_at)
    return finish(turn)


def _resend_recap(turn: Turn, booking: BookingRecord) -> Ask | None:
    identity = turn.memory.identity
    if not turn.repository.can_reach(booking.contact):
        turn.tell(Link(booking))
    elif identity.recaps_sent >= MOST_RECAPS:
        turn.tell(Notice.NO_MORE_RECAPS)
    else:
        identity.recaps_sent += 1
        turn.repository.resend_recap(turn.actor, booking)
        turn.tell(Notice.RECAP_SENT)
    turn.tell(Found((booking,)))
    return finish(turn)


def _rebook(turn: Turn, reachable: list[BookingRecord]) -> Ask | None:
    """A token opens one booking, which can be had again; a customer's history needs a code."""
    if not reachable and turn.proof is None:
        return ask_for_proof(turn)
    catalogue, before = turn.catalogue, turn.draft
    offered = {service.key for service in catalogue.public_services}
    had = [each for each in reachable if each.status != "cancelled" and each.service in offered]
    last = next((each for each in reversed(had) if each.start <= turn.now), had[-1] if had else None)
    turn.memory.draft = Draft(begun=True, when=before.when, notes=before.notes, technician=before.technician)
    if last:
        copy_booking(turn, last)
    else:
        turn.tell(Notice.NO_EARLIER_VISIT)
    return None


def copy_booking(turn: Turn, last: BookingRecord) -> None:
    catalogue, draft, customer = turn.catalogue, turn.draft, turn.memory.customer
    service = catalogue.service_by_key[last.service]
    # A prerequisite, such as a prescription, is asked for each time.
    answers = {
        each.key: clean_answer(each, last.answers.get(each.key)) for each in service.questions if not each.refusal
    }
    draft.service = service.key
    draft.answers = {key: value for key, value in answers.items() if not isinstance(value, Flaw)}
    if any(each.key == last.technician for each in catalogue.technicians_for(service)):
        draft.technician = draft.technician or last.technician
    if last.address and catalogue.travel.point(last.address.postcode):
        draft.line, draft.postcode, draft.city = last.address.line, last.address.postcode, last.address.city
    customer.name = customer.name or last.contact.name
    customer.phone, customer.email = customer.phone or last.contact.phone, customer.email or last.contact.email
