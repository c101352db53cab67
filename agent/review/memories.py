"""Reads what the agent remembers straight from the checkpoints, since LangGraph takes seconds to import."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection

from agent.models import Conversation

_MEMORY = "checkpoint #>> '{channel_values,memory}'"


def memories_of(conversations: Sequence[Conversation]) -> dict[int, dict[str, Any]]:
    """Each `Memory` as JSON, without its defaults. Needs a scope."""
    with connection.cursor() as cursor:
        threads = [conversation.thread_id for conversation in conversations]
        cursor.execute(f"SELECT thread_id, {_MEMORY} FROM checkpoints WHERE thread_id = ANY(%s)", [threads])
        stored = dict(cursor.fetchall())
    return {each.pk: json.loads(stored.get(each.thread_id) or "{}") for each in conversations}
