"""The planner that needs no model: it maps what `agent.reading` found in a message to tool calls."""

from collections.abc import Iterator
from typing import Any

from agent.exchange import ToolCall
from agent.language.consent import Consent
from agent.language.intents import TOPICS, Intent
from agent.state import Ask
from agent.tools.confirming import consent_given
from agent.turn import Turn
from bookings.actors import Channel

from .buttons import press

_MANAGING = (Intent.CANCEL, Intent.MOVE, Intent.RECAP, Intent.REBOOK, Intent.FIND)
_MAY_LEAD_A_QUESTION = {Intent.GREETING, Intent.THANKS, Intent.BOOK, Intent.HESITATION, Intent.CORRECTION}


class RulesPlanner:
    def plan(self, turn: Turn) -> list[ToolCall]:
        if turn.incoming.action:
            return press(turn)
        if overriding := _overriding(turn):
            return [overriding]
        calls = [*_recording(turn), *_request(turn), *_details(turn), *_times(turn)]
        calls += _questions(turn, is_alone=not calls)
        return calls + list(_short_reply(turn, calls))

    def is_plain(self, turn: Turn) -> bool:
        """Whether a model could add nothing: a button, a matter for the guards, or a message read to the last word."""
        reading = turn.reading
        if turn.incoming.action or reading.tokens or reading.code or _overriding(turn):
            return True
        return not (reading.unread or reading.enquiry) and bool(self.plan(turn))


def _call(name: str, /, **arguments: Any) -> ToolCall:
    return ToolCall(name, arguments)


def _overriding(turn: Turn) -> ToolCall | None:
    if consent_given(turn) is Consent.YES:
        return _call("confirm")
    reading = turn.reading
    if reading.wants(Intent.EMERGENCY):
        return _call("warn_of_emergency")
    if reading.wants(Intent.COMPLAINT):
        return _call("hand_over", reason="complaint")
    accepts_a_person = turn.before.asking is Ask.PERSON and reading.yes and not (reading.answers or reading.unread)
    return _call("hand_over", reason="asked") if reading.wants(Intent.PERSON) or accepts_a_person else None


def _recording(turn: Turn) -> Iterator[ToolCall]:
    if turn.reading.wants(Intent.NO_RECORDING) and turn.incoming.channel is Channel.CALL:
        yield _call("refuse_recording")


def _request(turn: Turn) -> Iterator[ToolCall]:
    """What the customer is here for, when this message says or changes it."""
    reading, draft = turn.reading, turn.before.draft
    if _gives_up(turn):
        yield _call("drop_request")
        if not reading.service.keys:
            return
    if action := _management(turn):
        yield _call("manage_booking", action=action)
    elif reading.service.keys and (draft.goal.is_new_visit or reading.wants(Intent.ANOTHER)):
        yield _call("choose_service", service=reading.service.keys[0] if reading.service.sure else "")
    elif reading.wants(Intent.ANOTHER) or (not draft.begun and _wants_a_visit(turn)):
        yield _call("choose_service")
    if reading.tokens:
        yield _call("open_private_link")
    if reading.code:
        yield _call("check_code")


def _gives_up(turn: Turn) -> bool:
    reading, draft = turn.reading, turn.before.draft
    if not draft.begun or reading.when or reading.choice is not None:
        return False
    if not draft.goal.is_new_visit:
        return reading.wants(Intent.GIVE_UP, Intent.RESTART, Intent.KEEP)
    is_about_the_draft = not reading.intents.names_a_booking or turn.before.asking is Ask.CONFIRMATION
    calls_it_off = reading.wants(Intent.CANCEL) and is_about_the_draft and bool(draft.service) and not reading.answers
    return calls_it_off or reading.wants(Intent.GIVE_UP, Intent.RESTART)


def _management(turn: Turn) -> str:
    reading, memory = turn.reading, turn.before
    is_booking = memory.draft.goal.is_new_visit and bool(memory.draft.service)
    if reading.wants(Intent.NEW_CODE) and memory.asking is Ask.CODE:
        return ""
    # In the middle of a booking, "move it to Friday" is about that booking.
    if is_booking and (memory.draft.offered or not reading.intents.names_a_booking):
        if reading.wants(Intent.CANCEL) and reading.intents.names_a_booking and not reading.when:
            return "cancel"
        return "rebook" if reading.wants(Intent.REBOOK) else ""
    if reading.wants(Intent.CANCEL) and reading.wants(Intent.MOVE):  # "Cancel it, or rather move it."
        return "move"
    if wanted := next((intent for intent in _MANAGING if reading.wants(intent)), None):
        return str(wanted)
    has_just_booked = memory.identity.references and not memory.draft.begun
    thinks_again = reading.wants(Intent.CORRECTION) and not reading.wants(Intent.ANOTHER) and not reading.service.keys
    return "move" if has_just_booked and thinks_again and reading.when and not reading.wants(Intent.BOOK) else ""


def _wants_a_visit(turn: Turn) -> bool:
    reading = turn.reading
    accepts = reading.yes and turn.before.asking is Ask.SERVICE and not reading.unread
    asks = reading.wants(Intent.BOOK) and not reading.wants(Intent.THANKS, Intent.POLICY) and not reading.enquiry
    return bool(asks or accepts or reading.address) and not reading.tokens


def _details(turn: Turn) -> Iterator[ToolCall]:
    reading, asking, draft = turn.reading, turn.before.asking, turn.before.draft
    is_new_visit = draft.goal.is_new_visit and _management(turn) in ("", "rebook")
    if not _management(turn):
        for question, value in reading.answers.items():
            yield _call("save_answer", question=question, value=value)
        service = turn.catalogue.service_by_key.get(reading.service.keys[0]) if reading.service.sure else turn.service
        if reading.address and is_new_visit and (service is None or service.at_customer):
            yield _call("save_address")
    yield from _technician(turn)
    if reading.wants(Intent.SOMEONE_ELSE) and turn.before.customer.name and not draft.service and not reading.name:
        yield _call("forget_detail", detail="customer")
    if reading.name or reading.phone or reading.email:
        yield _call("save_contact", name=reading.name)
    gives_a_contact = reading.email or (reading.phone and reading.phone.number)
    wants_a_code = gives_a_contact or (asking is Ask.CODE and reading.wants(Intent.NEW_CODE))
    if asking in (Ask.IDENTITY, Ask.CODE) and wants_a_code and not (reading.code or reading.tokens):
        yield _call("send_code")
    if reading.intents.reason and is_new_visit:
        yield _call("note_reason", words=reading.intents.reason[:300])
    given = {
        "name": reading.name,
        "phone": reading.phone,
        "email": reading.email,
        "address": reading.address,
        **dict.fromkeys(("when", "time"), reading.when or reading.choice is not None),
    }
    if asking in (Ask.CONFIRMATION, Ask.CHANGE):
        # A detail that is singled out of a read-back is wrong, however that is put.
        is_singled_out = len(reading.intents.details) == 1 and not (reading.enquiry or reading.yes or reading.answers)
        is_singled_out &= not reading.intents.found - {Intent.CORRECTION}
        named = reading.intents.details if asking is Ask.CHANGE or is_singled_out else reading.intents.wrong
        if is_new_visit and reading.wants(Intent.MOVE, Intent.NONE_SUITS) and not (named or reading.answers):
            named = frozenset({"when"})
        yield from (_call("forget_detail", detail=detail) for detail in sorted(named) if not given[detail])


def _technician(turn: Turn) -> Iterator[ToolCall]:
    reading, named = turn.reading, turn.reading.technician
    if reading.wants(Intent.THANKS) and not turn.before.draft.begun and not reading.service.keys:
        return
    yield from (_call("choose_technician", technician=key, wanted=False) for key in named.refused)
    if named.wanted:
        yield _call("choose_technician", technician=named.wanted)
    elif not named.refused:
        was_asked = turn.before.asking is Ask.TECHNICIAN
        accepts_anyone = reading.wants(Intent.ANYONE) or (was_asked and (reading.yes or reading.when.anytime))
        if accepts_anyone and (was_asked or turn.before.draft.technician):
            yield _call("choose_technician", technician="")


def _times(turn: Turn) -> Iterator[ToolCall]:
    reading, asking, draft = turn.reading, turn.before.asking, turn.before.draft
    if reading.repeat and not _management(turn):
        yield _call("set_repeat")
    if reading.wants(Intent.SKIP) and turn.awaited and turn.awaited.exceptions:
        yield _call("skip_clashing_dates")
        return
    if reading.choice is not None and asking is Ask.BOOKING:
        yield _call("choose_booking", reference=list(draft.listed)[reading.choice])
    elif reading.choice is not None:
        yield _call("choose_slot", start=turn.local(draft.offered[reading.choice]).isoformat())
    elif _asks_for_times(turn):
        yield _call("find_slots")
    if reading.wants(Intent.WAITLIST) or (asking is Ask.WAITLIST and reading.yes and not reading.when):
        yield _call("join_waitlist")


def _asks_for_times(turn: Turn) -> bool:
    reading, asking = turn.reading, turn.before.asking
    if reading.when:
        is_small_talk = not turn.before.draft.begun and reading.wants(Intent.THANKS, Intent.GOODBYE, Intent.HOURS)
        is_a_request = reading.service.keys or reading.wants(Intent.BOOK, *_MANAGING)
        return bool(is_a_request) or not (is_small_talk or reading.wants(Intent.HOURS))
    if asking is Ask.WHEN:
        return reading.wants(Intent.ANYONE)
    says_only_no = reading.yes is False and not (reading.unread or reading.answers or reading.intents.found & TOPICS)
    return asking is Ask.CHOICE and (reading.wants(Intent.NONE_SUITS) or says_only_no) and not _gives_up(turn)


def _questions(turn: Turn, *, is_alone: bool) -> Iterator[ToolCall]:
    reading = turn.reading
    if reading.wants(Intent.OBJECTION):
        yield _call("answer_price_objection")
    elif reading.wants(Intent.PRICE, Intent.DURATION) and not reading.wants(Intent.POLICY):
        yield _call("give_price")
    for topic in sorted(reading.intents.found & TOPICS - {Intent.PRICE, Intent.DURATION}):
        yield _call("give_practical_details", topic=str(topic))
    might_be_one = is_alone and reading.unread and reading.intents.found <= _MAY_LEAD_A_QUESTION
    only_checks = reading.intents.refers_back and not is_alone  # "The second, is that ok?"
    if (reading.enquiry and not only_checks) or (might_be_one and _is_a_question(turn)):
        yield _call("search_documents")


def _is_a_question(turn: Turn) -> bool:
    """People also ask with a bare "parking", which is a question only if the documents answer it."""
    text = turn.incoming.text
    if text.rstrip().endswith("?"):
        return True
    is_an_answer = turn.reading.yes is not None or turn.reading.wants(Intent.HESITATION)
    return not is_an_answer and turn.repository.find_passage(text, turn.memory.language) is not None


def _short_reply(turn: Turn, calls: list[ToolCall]) -> Iterator[ToolCall]:
    """What a message means when it gives no detail, which depends on what was asked."""
    reading, asking, names = turn.reading, turn.before.asking, {call.name for call in calls}
    if asking is Ask.EMAIL and turn.before.customer.phone:
        tries_to_give_one = "@" in turn.incoming.text or (reading.yes and not calls and not reading.unread)
        asks_something = names & {"search_documents", "give_price", "give_practical_details", "drop_request"}
        if not (tries_to_give_one or asks_something):
            yield _call("skip_contact")
    elif calls:
        return
    elif reading.wants(Intent.HESITATION) and turn.before.draft.begun:
        yield _call("make_small_talk", kind="hesitation")
    elif asking in (Ask.EMAIL, Ask.PHONE) and reading.yes is False:
        yield _call("skip_contact")
    elif turn.awaited:
        yield from [_call("decline")] if consent_given(turn) is Consent.NO else []
    elif asking is Ask.WAITLIST and reading.yes is False:
        yield _call("forget_detail", detail="when")
    elif asking is Ask.PERSON and reading.yes is False and turn.before.draft.begun:
        yield _call("drop_request")
    elif reading.wants(Intent.GOODBYE) or (asking in (Ask.ANYTHING, Ask.PERSON) and reading.yes is False):
        yield _call("make_small_talk", kind="goodbye")
    elif not reading.unread and reading.wants(Intent.THANKS, Intent.GREETING):
        yield _call("make_small_talk", kind="thanks" if reading.wants(Intent.THANKS) else "greeting")
