"""The way to a new visit: service, answers, address, day, slot, details, read-back."""

from django.utils.translation import gettext as _

from agent.state import Ask, Goal
from agent.tools.details import set_service
from agent.turn import Turn
from bookings import wording

from .identity import ask_for_proof, fill_in_from_history
from .missing import missing_from_contact, missing_from_order, next_question, unmet_prerequisite
from .read_backs import read_back_visit, read_back_waitlist
from .search import search
from .slots import keep_slot

_MOST_SAID = 4


def advance_new_visit(turn: Turn) -> Ask:
    draft = turn.draft
    if not draft.begun:
        return Ask.ANYTHING if turn.memory.has_finished_something else Ask.SERVICE
    _infer(turn)
    if missing := missing_from_order(turn):
        return _ask(turn, missing)
    if draft.goal is Goal.WAITLIST:
        return missing_from_contact(turn) or read_back_waitlist(turn)
    keep_slot(turn)
    if draft.chosen is None:
        if not (draft.offered or turn.has_searched):
            search(turn)
        return Ask.CHOICE if draft.offered else Ask.WAITLIST
    return missing_from_contact(turn) or read_back_visit(turn, draft.chosen)


def _infer(turn: Turn) -> None:
    """Settles whatever has only one possible answer."""
    catalogue, draft = turn.catalogue, turn.draft
    if turn.service not in catalogue.public_services:
        draft.service = ""
        if turn.incoming.text:
            draft.said = [*draft.said, turn.incoming.text][-_MOST_SAID:]
        possible = [each for each in catalogue.public_services if each.key in draft.candidates]
        possible = possible if len(possible) > 1 else list(catalogue.public_services)
        if technician := catalogue.technician_by_key.get(draft.technician):
            possible = [each for each in possible if each.key in technician.services] or possible
            draft.candidates = [each.key for each in possible]
        if len(possible) == 1:
            set_service(turn, possible[0])
    if turn.service:
        _settle_technician(turn, [each.key for each in catalogue.technicians_for(turn.service)])
        fill_in_from_history(turn)


def _settle_technician(turn: Turn, skilled: list[str]) -> None:
    draft = turn.draft
    left = [key for key in skilled if key not in draft.avoided]
    if not draft.technician and len(left) == 1 < len(skilled):
        draft.technician = left[0]


def _ask(turn: Turn, missing: Ask) -> Ask:
    if missing is Ask.IDENTITY:
        if turn.before.asking not in (Ask.IDENTITY, Ask.CODE):
            turn.say(_("This service is for our existing customers."))
        return ask_for_proof(turn)
    if unmet := unmet_prerequisite(turn):
        turn.draft.forget_slots()
        turn.say(wording.text(unmet.refusal))
    if question := next_question(turn):
        turn.memory.question = question.key
    return missing
