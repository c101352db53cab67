"""The short stack of requests: a second one waits its turn or interrupts, and neither is lost."""

from agent.understanding.commands import DropRequest, StartRequest

from .outcomes import Notice
from .state import Ask, Draft, Goal
from .turn import Refusal, Turn

MOST_WAITING = 3


def start_request(turn: Turn, command: StartRequest) -> None:
    goal, draft = Goal(command.goal), turn.draft
    if command.additional and (draft.begun or turn.set_aside):
        _describe_another(turn, goal)
    elif goal is Goal.WAITLIST and draft.begun and not draft.goal.is_new_visit:
        turn.tell(Notice.WAITLIST_IS_FOR_NEW_VISITS)
        return
    elif goal.is_new_visit and draft.goal.is_new_visit:
        draft.goal = Goal.WAITLIST if goal is Goal.WAITLIST else draft.goal
    elif goal is not draft.goal:
        _switch(turn, goal)
    draft = turn.draft
    draft.begun, draft.following = True, command.following or draft.following
    if goal is Goal.WAITLIST:
        draft.repeat = None
        draft.forget_slots()
        turn.tell(Notice.JOINING_WAITLIST)
    if command.for_someone_else and not draft.for_someone_else:
        draft.for_someone_else = True
        if turn.set_aside is None and turn.memory.customer.name == turn.before.customer.name and not draft.service:
            turn.memory.customer.name = ""


def _switch(turn: Turn, goal: Goal) -> None:
    """Cancelling in place of moving is a change of mind about one booking. Anything else is an interruption."""
    before, draft = turn.draft, Draft(goal=goal)
    if goal is Goal.REBOOK:
        draft.when = before.when if before.goal.is_new_visit else None
    elif goal is Goal.UNDO and before.goal is Goal.CANCEL:
        pass  # The visit that was about to be cancelled is not the one to bring back.
    elif not (goal.is_new_visit or before.goal.is_new_visit):
        draft.target, draft.meant, draft.meant_service = before.target, before.meant, before.meant_service
    elif before.begun and (before.service or before.target):
        _queue(turn, before, place=0)
    turn.memory.draft, turn.awaited = draft, None


def _describe_another(turn: Turn, goal: Goal) -> None:
    if len(turn.memory.waiting) + bool(turn.set_aside) >= MOST_WAITING:
        turn.tell(Notice.TOO_MANY_REQUESTS)
        raise Refusal("too_many", "No more requests can wait. The customer will be told; call nothing more for it.")
    return_to_first(turn)
    turn.set_aside, turn.memory.draft = turn.draft, Draft(goal=goal)
    turn.answer(Notice.ONE_AT_A_TIME)


def return_to_first(turn: Turn) -> None:
    """Once an additional request has been described, it waits behind the one that was first."""
    if turn.set_aside:
        _queue(turn, turn.draft, place=MOST_WAITING)
        turn.memory.draft, turn.set_aside = turn.set_aside, None


def _queue(turn: Turn, draft: Draft, *, place: int) -> None:
    waiting = turn.memory.waiting
    waiting.insert(place, draft)
    if len(waiting) > MOST_WAITING:
        waiting.pop()
        turn.tell(Notice.TOO_MANY_REQUESTS)


def drop_request(turn: Turn, command: DropRequest) -> None:
    turn.tell(Notice.DROPPED if turn.draft.begun and turn.draft.goal.is_new_visit else Notice.NOTHING_CHANGED)
    turn.awaited = None
    finish(turn)


def finish(turn: Turn) -> Ask | None:
    """Closes the request in hand, and takes up the next if one waits. The customer's details stay."""
    memory, finished = turn.memory, turn.draft
    memory.has_finished_something = turn.was_useful = True
    turn.listed, turn.searched = [], None
    memory.draft = draft = memory.waiting.pop(0) if memory.waiting else Draft()
    if turn.booking and finished.goal is Goal.BOOK and (finished.for_someone_else or draft.for_someone_else):
        memory.customer.name = "" if draft.begun else memory.customer.name
    if not draft.begun:
        return Ask.ANYTHING
    turn.tell(Notice.NEXT_REQUEST)
    draft.recheck_slots()
    if draft.goal.is_new_visit and finished.goal.is_new_visit and not (draft.line or draft.postcode):
        draft.line, draft.postcode, draft.city = finished.line, finished.postcode, finished.city
    return None
