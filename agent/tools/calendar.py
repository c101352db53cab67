"""Tools about days and times. None takes a date from a planner: a small model rewrites dates and drops a "not"."""

from dataclasses import replace
from datetime import datetime

from django.utils.translation import gettext as _

from agent.language.intents import Intent
from agent.language.when import Shift, When
from agent.state import Ask, Goal
from agent.steps.missing import missing_from_order
from agent.steps.preferences import revise
from agent.steps.search import search
from agent.turn import Turn

from .registry import Refusal, tool


@tool
def find_slots(turn: Turn) -> str:
    """Call when the message says anything about days or times, or turns down the times on offer.

    Code reads them from the customer's own words, and widens the search if they are full.
    Examples: "thursday afternoon", "not tuesday", "can you do 3 pm?", "anything later?", "as soon as possible".
    """
    draft, said = turn.draft, _wish_expressed(turn)
    if not said:
        raise Refusal("not_said", "Code found no day or time in the message. Leave it: the customer will be asked.")
    if draft.goal is Goal.WAITLIST:
        draft.goal = Goal.BOOK if draft.when else Goal.WAITLIST
    draft.begun = True
    if draft.chosen and len(said.weekdays) > 1 and (kept := turn.local(draft.chosen).weekday()) in said.weekdays:
        # "Something came up on Monday. Wednesday?" names the day held only to leave it.
        said = replace(said, weekdays=said.weekdays - {kept}, date=None)
    if draft.chosen and not (said.shift or said.step_minutes or said.anytime) and said.allows(turn.local(draft.chosen)):
        return "The slot already chosen fits."
    revise(draft, said, [turn.local(start) for start in ([draft.chosen] if draft.chosen else draft.offered)])
    draft.forget_slots()
    if draft.goal is not Goal.BOOK or missing_from_order(turn):
        return "Noted. The search runs as soon as the other details are known."
    search(turn)
    return f"Offered: {_on_offer(turn)}." if draft.offered else "Nothing is free. The waitlist will be offered."


def _wish_expressed(turn: Turn) -> When:
    reading = turn.reading
    if turn.incoming.action:
        return When(shift=Shift.OTHER_TIME) if turn.draft.offered else When(anytime=True)
    turns_down = reading.wants(Intent.NONE_SUITS) or (turn.before.asking is Ask.CHOICE and reading.yes is False)
    if not reading.when and turns_down and turn.draft.offered:
        return When(shift=Shift.OTHER_TIME)
    if not reading.when and turn.before.asking is Ask.WHEN and reading.wants(Intent.ANYONE):
        return When(anytime=True)
    return reading.when


@tool
def choose_slot(turn: Turn, start: str) -> str:
    """Call when the customer picks one of the slots on offer. `start` is that slot's, exactly as listed.

    For any other time call find_slots. Example: "the second" -> choose_slot(start="2027-03-04T14:30").
    """
    draft = turn.draft
    shown = [each for each in draft.offered if each in turn.before.draft.offered]
    picked = next((each for each in shown if _is_written(turn.local(each), start)), None)
    if picked is None:
        advice = f"Choose one of {_on_offer(turn)}, or call find_slots" if shown else "Call find_slots and stop"
        raise Refusal("not_offered", f"That slot has not been offered to the customer. {advice}.")
    if picked != draft.chosen:
        draft.chosen, draft.held_until = picked, None
    return "Chosen. It is held while the customer gives their details and confirms."


def _is_written(local: datetime, written: str) -> bool:
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return False
    return moment.timestamp() == local.timestamp() if moment.tzinfo else moment == local.replace(tzinfo=None)


def _on_offer(turn: Turn) -> str:
    return ", ".join(f"{turn.local(start):%Y-%m-%dT%H:%M}" for start in turn.draft.offered)


@tool
def set_repeat(turn: Turn) -> str:
    """Call when the customer wants the visit to repeat, or no longer does. Code reads the rhythm.

    Examples: "every other tuesday", "weekly, 10 sessions", "just once".
    """
    repeat, draft = turn.reading.repeat, turn.draft
    if repeat is None or draft.goal is not Goal.BOOK:
        raise Refusal("not_said", "Code found no rhythm for a new visit in the message. Go on with a single visit.")
    if draft.repeat and repeat.count is None:
        repeat = replace(repeat, count=draft.repeat.count)
    draft.repeat = None if repeat.once else replace(repeat, spans=())
    draft.begun, draft.skips_clashes = True, False
    return "Saved."


@tool
def skip_clashing_dates(turn: Turn) -> str:
    """Call when a series was read back with other times for its busy dates, and the customer would rather skip them."""
    if not (turn.awaited and turn.awaited.exceptions):
        raise Refusal("no_clash", "No busy date was just read back. Go on without this call.")
    turn.draft.skips_clashes = True
    return "They will be skipped, in a new read-back."


@tool
def join_waitlist(turn: Turn) -> str:
    """Call when the customer wants to be told if a time frees up. They will be asked to confirm."""
    draft = turn.draft
    if not draft.goal.is_new_visit:
        turn.say(_("The waitlist is only for new visits."))
        return "The waitlist is only for new visits. The customer will be told."
    draft.goal, draft.begun, draft.repeat = Goal.WAITLIST, True, None
    turn.say(_("Of course, let's put you on the waitlist."))
    draft.forget_slots()
    return "The request will be read back."
