"""Reference cases: conversations kept as scenarios, for `creneau eval` to play again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from agent.models import Message

MOST_LINES = 20


@dataclass(frozen=True)
class Line:
    """Something that the customer said, and what the agent had asked for."""

    expects: str
    text: str


def lines_of(messages: Sequence[Message]) -> list[Line]:
    """Up to a hand-over. A slot that was pressed becomes its number, since its date will pass."""
    lines = []
    for asked, said in pairwise(messages):
        if said.author == Message.Author.CUSTOMER and asked.author == Message.Author.AGENT:
            slots = [button["action"] for button in asked.buttons if button.get("start")]
            lines.append(Line(asked.expects, str(slots.index(said.action) + 1) if said.action in slots else said.text))
    return lines[:MOST_LINES]


def scenario_data(language: str, lines: Sequence[Line], expect: dict[str, Any]) -> dict[str, Any]:
    replies = defaultdict(list)
    for line in lines[1:]:
        replies[line.expects].append(line.text)
    return {"language": language, "kind": "review", "opening": lines[0].text, "replies": replies, "expect": expect}
