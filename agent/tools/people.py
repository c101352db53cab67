"""Tools for what is not the agent's to settle."""

from typing import Literal

from django.utils.translation import gettext as _

from agent.exchange import Button, HandOverReason
from agent.replies import practical
from agent.steps.handing_over import pass_to_staff
from agent.turn import Turn
from bookings.actors import Channel

from .registry import Refusal, tool


@tool
def hand_over(turn: Turn, reason: Literal["asked", "complaint"]) -> str:
    """Call when the customer asks for a person, or complains about the business. You stay silent afterwards."""
    pass_to_staff(turn, HandOverReason(reason))
    return "Handed over."


@tool
def refuse_recording(turn: Turn) -> str:
    """Call when someone on a phone call does not want it recorded. Example: "please don't record this"."""
    if turn.incoming.channel is not Channel.CALL:
        raise Refusal("not_a_call", "This is not a phone call. Go on without this call.")
    # The call's adapter finds this step in the turn's trace.
    turn.answer(_("Understood. No recording of this call will be kept."))
    return "Recording stops, and what was recorded is erased."


@tool
def answer_price_objection(turn: Turn) -> str:
    """Call when the customer finds it too expensive, haggles or asks for a discount. Prices cannot be changed."""
    turn.say(_("I can't change our prices. If you would like to discuss them, just ask for a person."))
    turn.extra_buttons.append(Button("person", _("Talk to a person")))
    return "The customer will be offered a person."


@tool
def warn_of_emergency(turn: Turn) -> str:
    """Call at once on signs of a medical emergency, such as chest pain, trouble breathing or thoughts of suicide."""
    turn.was_useful = True
    turn.end_on(practical.emergency(turn.catalogue))
    return "The customer will be given the emergency number."


@tool
def make_small_talk(turn: Turn, kind: Literal["greeting", "thanks", "goodbye", "hesitation"]) -> str:
    """Call when the message is only a greeting, thanks or a goodbye, or says that the customer needs time."""
    match kind:
        case "greeting":
            turn.was_useful = not turn.memory.history
            turn.say(_("Hello!"))
        case "hesitation":
            turn.say(_("Take your time. Nothing is done until you confirm."))
        case "thanks" if turn.draft.begun or not turn.memory.has_finished_something:
            turn.say(_("You're welcome."))
        case _:
            turn.was_useful = True
            unfinished = _("Nothing is confirmed yet; write to me whenever you want to go on.")
            if turn.incoming.channel is Channel.CALL:
                unfinished = _("Nothing is confirmed; call again whenever you like.")
            turn.say(unfinished if turn.draft.begun else "")
            turn.end_on(_("Thank you, and have a lovely day!"))
    return "The customer will be answered."
