"""What waits for staff in a conversation, gathered into one note: a name often follows the message that it signs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from agent.conversations.passed_on import waiting
from agent.models import PassedOnMessage


@dataclass(frozen=True)
class Note:
    conversation_id: int
    last_id: int
    title: str
    summary: str
    booking: str
    danger: bool


def notes_of(conversation_ids: Iterable[int]) -> dict[int, Note]:
    """By conversation. Needs a scope."""
    rows: defaultdict[int, list[PassedOnMessage]] = defaultdict(list)
    for row in waiting().filter(conversation__in=conversation_ids).order_by("id"):
        rows[row.conversation_id].append(row)
    return {pk: _note(theirs) for pk, theirs in rows.items()}


def _note(rows: list[PassedOnMessage]) -> Note:
    danger = next((row.get_danger_display() for row in rows if row.danger), "")
    return Note(
        conversation_id=rows[0].conversation_id,
        last_id=max(row.message_id for row in rows),
        title=danger or _("Message for the team"),
        summary="\n".join(dict.fromkeys(line for row in rows for line in row.summary.splitlines())),
        booking=next((row.booking for row in reversed(rows) if row.booking), ""),
        danger=bool(danger),
    )
