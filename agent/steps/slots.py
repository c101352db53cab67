"""Keeps the chosen slot for the customer, and lets go of it."""

from datetime import timedelta

from django.utils.translation import gettext as _

from agent.state import Ask
from agent.turn import Turn
from bookings.actions.quotas import TooManyBookings
from bookings.errors import NotBookable, SlotTaken

_RENEW_WITHIN = timedelta(minutes=5)


def keep_slot(turn: Turn) -> None:
    """Holds the chosen slot for the visit as it now stands, or gives it up if it no longer can be."""
    draft = turn.draft
    if draft.chosen is None or (draft.held_until and draft.held_until - turn.now > _RENEW_WITHIN):
        return
    try:
        draft.held_until = turn.repository.hold(turn.actor, draft.order, draft.chosen).expires_at
    except TooManyBookings as refusal:
        turn.answer(refusal.message)
        draft.forget_slots()
        turn.closing, turn.has_searched = Ask.PERSON, True
    except (SlotTaken, NotBookable):
        lose_slot(turn)
    else:
        turn.memory.holds_a_slot = True


def lose_slot(turn: Turn) -> None:
    was_the_same_visit = turn.draft.wanted == turn.before.draft.wanted
    turn.answer(
        _("I'm sorry, that time is no longer available.")
        if was_the_same_visit
        else _("With that change, the time you chose no longer fits.")
    )
    if turn.draft.chosen:
        turn.draft.passed.append(turn.draft.chosen)
    turn.draft.forget_slots()


def release_unwanted_hold(turn: Turn) -> None:
    if turn.memory.holds_a_slot and not (turn.draft.chosen and turn.draft.goal.is_new_visit):
        turn.repository.release_hold(turn.actor)
        turn.memory.holds_a_slot = False
