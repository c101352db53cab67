"""What a channel calls. None of it loads LangGraph, which takes seconds, before the first turn."""

from .errors import ConversationBusy, ConversationFull
from .passed_on import mark_dealt_with
from .records import LONGEST_MESSAGE, MessageRecord, Started, Transcript, TurnRecord, transcript
from .staff import hand_back, reply_as_staff
from .starting import start_conversation
from .turns import answer, receive, take_turn, turn_finished

__all__ = [
    "LONGEST_MESSAGE",
    "ConversationBusy",
    "ConversationFull",
    "MessageRecord",
    "Started",
    "Transcript",
    "TurnRecord",
    "answer",
    "hand_back",
    "mark_dealt_with",
    "receive",
    "reply_as_staff",
    "start_conversation",
    "take_turn",
    "transcript",
    "turn_finished",
]
