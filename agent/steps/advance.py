"""Takes the request as far as it can go, once the planner's calls have run."""

from dataclasses import replace

from django.utils.translation import gettext as _

from agent.exchange import HandOverReason
from agent.state import Ask, Draft, Memory
from agent.turn import Turn
from bookings.errors import CalendarBusy, Invalid, Problem

from .handing_over import pass_to_staff
from .new_visit import advance_new_visit
from .own_booking import advance_own_booking
from .slots import release_unwanted_hold

MOST_STALLS = 3


def advance(turn: Turn) -> None:
    """Sets what the reply will ask."""
    memory = turn.memory
    asking = turn.closing or _next(turn)
    release_unwanted_hold(turn)
    moved_on = turn.was_useful or _substance(memory) != _substance(turn.before)
    memory.stalls = 0 if moved_on else memory.stalls + turn.incoming.in_turn
    if memory.stalls >= MOST_STALLS and not turn.hand_over:
        turn.facts.clear()
        pass_to_staff(turn, HandOverReason.NO_PROGRESS)
    elif not (moved_on or turn.facts) and turn.incoming.in_turn and asking is turn.before.asking:
        turn.say(_not_understood(turn, asking))
    memory.asking = turn.closing or asking


def _next(turn: Turn) -> Ask:
    try:
        return advance_new_visit(turn) if turn.draft.goal.is_new_visit else advance_own_booking(turn)
    except CalendarBusy:
        raise
    except Problem as problem:
        turn.say(problem.message)
        draft = turn.draft
        if isinstance(problem, Invalid) and any(field.startswith("recurrence") for field in problem.errors):
            draft.repeat = None
            return Ask.CHANGE
        # The business's rules or catalogue forbid this request, so asking again would meet the same wall.
        turn.memory.draft = Draft()
        return Ask.PERSON


def _substance(memory: Memory) -> object:
    return replace(memory.draft, said=[], held_until=None), memory.customer, memory.identity, memory.language


def _not_understood(turn: Turn, asking: Ask) -> str:
    if turn.incoming.action:
        return _("That button is out of date.")
    reading = turn.reading
    if asking is Ask.CONFIRMATION and reading.unread:
        return _("Sorry, I didn't quite catch that, so I have changed nothing.")
    if asking is Ask.CONFIRMATION:
        return _("I need a clear yes before I go ahead.")
    if reading.yes and asking in (Ask.CHOICE, Ask.BOOKING):
        return _("Tell me which one, by its number or its time.")
    if asking is Ask.EMAIL and "@" in turn.incoming.text:
        return _("That e-mail address does not look complete.")
    was_understood = turn.trace.steps and not turn.trace.refusals
    return "" if was_understood or reading.yes is not None else _("Sorry, I didn't quite catch that.")
