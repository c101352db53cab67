"""A reply is what was understood, then the facts, then the next missing thing."""

from django.utils.translation import gettext as _

from agent.exchange import Reply
from agent.language.intents import TOPICS
from agent.state import Ask
from agent.turn import Turn
from bookings import wording
from bookings.scheduling.catalogue import Catalogue

from .prompts import Prompt, prompt_for, service_buttons
from .summaries import request_in_brief

_EXPECTS = {
    Ask.TECHNICIAN: "anything",
    Ask.WEEKDAYS: "when",
    Ask.WAITLIST: "anything",
    Ask.IDENTITY: "email",
    Ask.BOOKING: "choice",
    Ask.CHANGE: "anything",
    Ask.PERSON: "anything",
}


def compose(turn: Turn) -> Reply:
    memory = turn.memory
    prompt = Prompt("") if turn.says_no_more else prompt_for(turn)
    understood = "" if turn.says_no_more or memory.asking is Ask.CONFIRMATION else _understood(turn)
    sentences = [fact for fact in turn.facts if "\n" not in fact]
    # What a code unlocked is told after the code is accepted.
    sentences.insert(len(sentences) if turn.before.asking is Ask.CODE else 0, understood)
    opening = " ".join(filter(None, sentences))
    blocks = [opening, *(fact for fact in turn.facts if "\n" in fact), prompt.text]
    answers_a_question = turn.reading.enquiry or turn.reading.wants(*TOPICS)
    is_short = len(opening) < 120 and not answers_a_question and not any("\n" in fact for fact in turn.facts)
    buttons = {button.action: button for button in (*prompt.buttons, *turn.extra_buttons)}
    expects = f"answer:{memory.question}" if memory.asking is Ask.ANSWER else _EXPECTS.get(memory.asking, memory.asking)
    return Reply(
        text=(" " if is_short else "\n\n").join(filter(None, blocks)),
        language=memory.language,
        expects=str(expects),
        buttons=() if turn.hand_over else tuple(buttons.values()),
        booking=turn.booking,
        hand_over=turn.hand_over,
    )


def greeting(catalogue: Catalogue) -> Reply:
    text = _(
        "Hello, and welcome to %(business)s! I'm an automated assistant. I can book, move or cancel an appointment, "
        "and answer your questions. What can I do for you?"
    ) % {"business": wording.text(catalogue.name)}
    return Reply(text=text, language=wording.language(), buttons=service_buttons(catalogue.public_services))


def _understood(turn: Turn) -> str:
    """Only what this message added, so that a misreading is seen at once."""
    name = turn.memory.customer.name if turn.before.asking is not Ask.CODE else ""
    thanks = _("Thank you, %(name)s.") % {"name": name} if name and name != turn.before.customer.name else ""
    added = request_in_brief(turn.catalogue, turn.draft, since=turn.before.draft)
    if turn.draft.chosen and turn.draft.chosen != turn.before.draft.chosen and turn.service:
        when = wording.when(turn.catalogue, turn.draft.chosen, turn.service.arrival_window_minutes)
        return " ".join(filter(None, (thanks, _("I'm holding %(when)s for you.") % {"when": when})))
    return " ".join(filter(None, (thanks, _("Noted: %(details)s.") % {"details": added} if added else "")))
