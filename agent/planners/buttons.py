"""A button's action as a tool call. Anyone can send any action, so the tools check it like any other call."""

from agent.exchange import ToolCall
from agent.turn import Turn
from bookings.scheduling.catalogue import QuestionType


def press(turn: Turn) -> list[ToolCall]:
    match turn.incoming.action.split(":", 1):
        case ["service", key]:
            return [ToolCall("choose_service", {"service": key})]
        case ["answer", rest]:
            return [_answer(turn, *rest.partition(":")[::2])]
        case ["technician", key]:
            return [ToolCall("choose_technician", {"technician": key})]
        case ["slot", start]:
            return [ToolCall("choose_slot", {"start": start})]
        case ["booking", reference]:
            return [ToolCall("choose_booking", {"reference": reference})]
        case ["move" | "cancel" as action, reference]:
            return [
                ToolCall("manage_booking", {"action": action}),
                ToolCall("choose_booking", {"reference": reference}),
            ]
        case ["confirm", _]:
            return [ToolCall("confirm")]
        case ["person"]:
            return [ToolCall("hand_over", {"reason": "asked"})]
        case [name] if name in _PLAIN:
            return [ToolCall(_PLAIN[name])]
    return []


_PLAIN = {
    "search": "find_slots",
    "waitlist": "join_waitlist",
    "skip": "skip_contact",
    "code": "send_code",
    "decline": "decline",
    "drop": "drop_request",
    "no_recording": "refuse_recording",
}


def _answer(turn: Turn, key: str, written: str) -> ToolCall:
    question = turn.service.question(key) if turn.service else None
    value: object = written
    if question and question.type is QuestionType.YES_NO:
        value = {"yes": True, "no": False}.get(written, written)
    elif question and question.type is QuestionType.ANY_OF:
        earlier = turn.draft.answers.get(key)
        value = [*(earlier if isinstance(earlier, list) else ()), written] if written else []
    return ToolCall("save_answer", {"question": key, "value": value})
