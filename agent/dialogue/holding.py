"""Keeps the chosen slot for the customer, and lets go of it."""

from datetime import timedelta

from bookings.actions.quotas import TooManyBookings
from bookings.errors import NotBookable, SlotTaken

from .outcomes import Notice
from .turn import Turn

_RENEW_WITHIN = timedelta(minutes=5)


def keep_slot(turn: Turn) -> None:
    """Holds the chosen slot for the visit as it now stands, or gives it up if it no longer can be."""
    draft = turn.draft
    if draft.chosen is None or (draft.held_until and draft.held_until - turn.now > _RENEW_WITHIN):
        return
    try:
        draft.held_until = turn.repository.hold(turn.actor, draft.order, draft.chosen).expires_at
    except TooManyBookings:
        raise  # No other slot would do better.
    except (SlotTaken, NotBookable):
        lose_slot(turn)
    else:
        turn.memory.holds_a_slot = True


def lose_slot(turn: Turn) -> None:
    was_changed = turn.draft.wanted != turn.before.draft.wanted and Notice.NEXT_REQUEST not in turn.outcomes
    turn.answer(Notice.SLOT_NO_LONGER_FITS if was_changed else Notice.SLOT_GONE)
    if turn.draft.chosen:
        turn.draft.passed.append(turn.draft.chosen)
    turn.draft.forget_slots()


def release_unwanted_hold(turn: Turn) -> None:
    memory = turn.memory
    if memory.holds_a_slot and not any(
        each.chosen and each.goal.is_new_visit for each in (turn.draft, *memory.waiting)
    ):
        turn.repository.release_hold(turn.actor)
        memory.holds_a_slot = False
