"""The consent gate: the only way from a conversation to a change in the calendar."""

from django.utils.translation import gettext as _

from agent.language.consent import About, Consent, judge_consent, without_farewell
from agent.replies import outcomes
from agent.state import Ask, Goal, ReadBack
from agent.steps.slots import lose_slot
from agent.turn import Turn
from bookings.errors import NotBookable, PriceChanged, SeriesClash, SlotTaken, TermsChanged
from bookings.queries.series import Schedule
from bookings.records import BookingRecord
from bookings.scheduling.refusals import Rule

from .registry import Refusal, tool

_ABOUT: dict[Goal, About] = {Goal.MOVE: "move", Goal.CANCEL: "cancel"}
_ABOUT_THE_TIME = {Rule.NOTICE, Rule.HORIZON, Rule.HOURS, Rule.GRID}


def consent_given(turn: Turn) -> Consent:
    """Judged on the message itself. Whether it came in time is the gate's concern."""
    if turn.awaited is None:
        return Consent.UNCLEAR
    if action := turn.incoming.action:
        return Consent.YES if action == f"confirm:{turn.awaited.id}" else Consent.UNCLEAR
    text, language = turn.incoming.text, turn.memory.language
    if start := turn.awaited.start:
        text = without_farewell(text, language=language, day=turn.local(start).date(), today=turn.today)
    return judge_consent(text, language=language, about=_ABOUT.get(turn.awaited.goal, "book"))


@tool
def confirm(turn: Turn) -> str:
    """Call only when your last message was a read-back and the customer answers with a plain yes.

    It books, moves or cancels exactly what was read back. Code checks the yes, and refuses one with any reservation.
    """
    read_back = turn.awaited
    if read_back is None:
        raise Refusal("no_read_back", "Nothing was read back. Record the details; code writes the read-back.")
    if not turn.incoming.in_turn:
        raise Refusal("too_early", "This message was sent before the read-back. It will be read back again.")
    if consent_given(turn) is not Consent.YES:
        raise Refusal("no_consent", "That is not a plain yes. Record what the customer changed, or call nothing.")
    turn.awaited = None
    try:
        record = _carry_out(turn, read_back)
    except (PriceChanged, TermsChanged, SeriesClash):
        turn.answer(_("Something has changed since my last message, so nothing is done yet."))
        turn.draft.held_until = None
        return "The terms have changed. They will be read back again."
    except (SlotTaken, NotBookable) as problem:
        if isinstance(problem, NotBookable) and problem.reason not in _ABOUT_THE_TIME:
            turn.finish()
            turn.closing = Ask.PERSON
            raise
        lose_slot(turn)
        return "The slot has gone. Others will be offered."
    conclude(turn, read_back, record)
    return "Done."


def _carry_out(turn: Turn, agreed: ReadBack) -> BookingRecord | None:
    repository, actor, terms, key = turn.repository, turn.actor, agreed.terms, agreed.id
    if agreed.move and agreed.start:
        return repository.move(actor, agreed.move, agreed.start, terms, key)
    if agreed.move:
        return repository.cancel(actor, agreed.move.reference, terms, key)
    assert agreed.order is not None
    assert agreed.contact is not None
    if agreed.start and agreed.recurrence:
        schedule = Schedule(agreed.start, agreed.recurrence, agreed.exceptions)
        return repository.book_series(actor, agreed.order, schedule, agreed.contact, terms, key)
    if agreed.start:
        return repository.book(actor, agreed.order, agreed.start, agreed.contact, terms, key)
    assert agreed.wish is not None
    repository.join_waitlist(actor, agreed.order, agreed.wish, agreed.contact, key)
    return None


def recover(turn: Turn) -> bool:
    """If a process died after carrying out the read-back, tells the customer what it did."""
    read_back = turn.awaited
    record = read_back and turn.repository.outcome(turn.actor, read_back.id)
    if not (read_back and record):
        return False
    turn.awaited = None
    conclude(turn, read_back, record)
    return True


def conclude(turn: Turn, read_back: ReadBack, record: BookingRecord | None) -> None:
    if record:
        turn.booking = record.reference
    if record and read_back.goal is Goal.BOOK:
        turn.memory.identity.references.append(record.series or record.reference)
        turn.memory.holds_a_slot = False
    turn.say(outcomes.done(turn.catalogue, read_back, record))
    turn.finish()


@tool
def decline(turn: Turn) -> str:
    """Call when the customer says no to a read-back without saying what to change."""
    if turn.awaited is None:
        raise Refusal("no_read_back", "Nothing was read back. Go on without this call.")
    if turn.awaited.goal is Goal.CANCEL:
        turn.say(_("Understood, I have cancelled nothing: your booking stands."))
        turn.finish()
    else:
        turn.closing = Ask.CHANGE
    return "Nothing was changed."


@tool
def drop_request(turn: Turn) -> str:
    """Call when the customer gives up the request in hand, or wants to start again. No stored booking is touched."""
    is_new_visit = turn.draft.goal.is_new_visit
    turn.say(
        _("No problem, I have dropped that request.") if is_new_visit else _("No problem, I have changed nothing.")
    )
    turn.awaited = None
    turn.finish()
    return "Dropped."
