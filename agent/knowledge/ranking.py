"""Decides whether a passage answers a question. Quoting the wrong passage is worse than offering a person."""

from collections.abc import Sequence

from agent.language.text import close

from .ideas import COMMON, CONCEPT, Idea, broader, is_essential

# However long the customer's story, its other words never outweigh a concept that was found.
_MOST_FOR_A_STORY = 0.9


def score(asked: Sequence[Idea], heading: Sequence[Idea], body: Sequence[Idea]) -> float:
    """Zero for a passage that does not answer. Otherwise higher is better."""
    if not _answers([idea for idea in asked if idea.weight > COMMON], heading, body):
        return 0
    held = sum(idea.weight * (likeness(idea, [*heading, *body]) + likeness(idea, heading) / 2) for idea in asked)
    on_subject = sum(idea.weight * likeness(idea, asked) for idea in heading)
    return held + on_subject / (2 * sum(idea.weight for idea in heading) or 1)


def _answers(asked: Sequence[Idea], heading: Sequence[Idea], body: Sequence[Idea]) -> bool:
    """It must hold more than half of what was asked, by weight. A broad concept counts alone only in a heading."""
    found = [idea for idea in asked if likeness(idea, [*heading, *body])]
    subject = [idea for idea in found if likeness(idea, heading)]
    if not subject and all(idea.concepts and idea.weight < CONCEPT for idea in found):
        return False
    missing = [idea for idea in asked if idea not in found]
    story = sum(idea.weight for idea in missing if not is_essential(idea))
    if any(idea.weight == CONCEPT for idea in found):
        story = min(story, _MOST_FOR_A_STORY)
    return sum(idea.weight for idea in found) > story + sum(idea.weight for idea in missing if is_essential(idea))


def likeness(idea: Idea, others: Sequence[Idea]) -> float:
    return max((_between(idea, other) for other in others), default=0)


def _between(idea: Idea, other: Idea) -> float:
    if idea.stems == other.stems or idea.words == other.words:
        return 1
    if idea.concepts & other.concepts:
        return 0.8
    mistyped = not idea.concepts and len(other.words) == 1 and close(idea.words[0], other.words[0])
    return 0.5 if mistyped or broader(idea) & other.concepts else 0
