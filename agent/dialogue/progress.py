"""Runs a flow, and at the end of a turn notices whether the conversation has got anywhere."""

from collections.abc import Callable
from dataclasses import replace

from agent.exchange import HandOverReason
from bookings.errors import CalendarBusy, Invalid, Problem

from .holding import release_unwanted_hold
from .outcomes import Notice, Quoted
from .passing_on import hand_over
from .requests import finish
from .state import Ask, Memory
from .turn import Turn

MOST_STALLS = 3


def follow(turn: Turn, flow: Callable[[Turn], Ask | None]) -> None:
    """Sets what the reply will ask. A refusal by the business is told, and ends the request."""
    try:
        turn.asking = flow(turn)
    except CalendarBusy:
        raise
    except Problem as problem:
        turn.tell(Quoted(problem.message))
        if isinstance(problem, Invalid) and any(field.startswith("recurrence") for field in problem.errors):
            turn.draft.repeat, turn.asking = None, Ask.CHANGE
        elif finish(turn):
            # The business's rules or catalogue forbid this request, so asking again would meet the same wall.
            turn.asking = Ask.PERSON
        else:
            turn.tell(Notice.PERSON_ON_OFFER)
            turn.asking = None


def close_turn(turn: Turn) -> None:
    memory, before = turn.memory, turn.before
    release_unwanted_hold(turn)
    moved_on = turn.was_useful or substance(memory) != substance(before)
    memory.stalls = 0 if moved_on else memory.stalls + turn.incoming.in_turn
    if memory.stalls >= MOST_STALLS and not turn.hand_over:
        turn.outcomes, turn.hand_over = [], HandOverReason.NO_PROGRESS
        hand_over(turn)
    elif not (moved_on or turn.outcomes) and turn.asking is before.asking and (notice := _why_again(turn)):
        turn.tell(notice)
    memory.asking = turn.asking or Ask.ANYTHING


def substance(memory: Memory) -> object:
    return replace(memory.draft, said=[], held_until=None), memory.customer, memory.identity


def _why_again(turn: Turn) -> Notice | None:
    if not turn.incoming.in_turn:
        return None
    if turn.incoming.action:
        return Notice.STALE_BUTTON
    if turn.asking in (Ask.CONFIRMATION, Ask.MEANING) or (turn.trace.steps and not turn.trace.refusals):
        return None
    return Notice.WHICH_ONE if turn.asking in (Ask.CHOICE, Ask.BOOKING) else Notice.NOT_UNDERSTOOD
