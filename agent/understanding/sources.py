"""Names the passages that a reader may answer from, so that a command can point to one and cannot invent one."""

from agent.dialogue.turn import Turn
from agent.knowledge.passages import Passage

MOST_FAQ_ENTRIES = 40


def faq_sources(turn: Turn, language: str) -> dict[str, Passage]:
    entries = turn.catalogue.faq[:MOST_FAQ_ENTRIES]
    return {f"faq{number}": Passage.of_faq(entry, language) for number, entry in enumerate(entries, 1)}


def remember_source(turn: Turn, passage: Passage) -> str:
    known = next((name for name, each in turn.sources.items() if each.whole == passage.whole), "")
    name = known or f"passage{len(turn.sources) + 1}"
    turn.sources[name] = passage
    return name
