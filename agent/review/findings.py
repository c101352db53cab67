"""Finds the conversations that went badly, from what is stored anyway."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, TextChoices
from django.utils import timezone, translation
from django.utils.translation import gettext, gettext_noop, pgettext_lazy

from agent.analyst.models import Question
from agent.channels.models import Thread
from agent.models import Conversation, Message, PassedOnMessage
from agent.models.traces import TurnTrace
from bookings.contacts import LANGUAGES
from bookings.errors import NotFound
from bookings.models import Event
from bookings.reports.content import Days
from bookings.scheduling.catalogue import Catalogue

from .memories import memories_of
from .models import Opinion

SILENCE = timedelta(hours=1)


class Trouble(TextChoices):
    MARKED_WRONG = "marked_wrong", pgettext_lazy("review", "Marked wrong")
    UNANSWERED = "unanswered", pgettext_lazy("review", "Unanswered")
    NOT_UNDERSTOOD = "not_understood", pgettext_lazy("review", "Not understood")
    WARNED = "warned", pgettext_lazy("review", "Warned of a danger")
    REFUSED = "refused", pgettext_lazy("review", "Refused")
    HANDED_OVER = "handed_over", pgettext_lazy("review", "Handed over")
    ABANDONED = "abandoned", pgettext_lazy("review", "Abandoned")


# Code writes every reply, so these are the agent's exact words with either reader. The last is an earlier release's.
_APOLOGIES = {
    gettext_noop("I'm sorry, I don't have the answer to that."): Trouble.UNANSWERED,
    gettext_noop("Sorry, I didn't quite catch that."): Trouble.NOT_UNDERSTOOD,
    gettext_noop("Sorry, I didn't quite catch that, so I have changed nothing."): Trouble.NOT_UNDERSTOOD,
}


@dataclass(frozen=True)
class Finding:
    """`words` are the customer's at the first stumble, or else their first."""

    conversation: Conversation
    messages: list[Message]
    troubles: list[Trouble]
    words: str
    is_settled: bool
    is_simulated: bool


def is_simulated() -> Exists:
    return Exists(Thread.objects.filter(conversation=OuterRef("pk"), simulated=True))


def findings(catalogue: Catalogue, days: Days) -> list[Finding]:
    """Every conversation that was last written in, or marked wrong, on those days; latest first. Needs a scope."""
    then = Q(**days.lookup("active_at", catalogue)) | Q(**days.lookup("opinion__marked_wrong_at", catalogue))
    # Staff's own trials are left out, unless they marked one so as to come back to it.
    wanted = ~is_simulated() | Q(opinion__marked_wrong_at__isnull=False)
    return _examine(Conversation.objects.filter(then, wanted, received__gt=0).order_by("-active_at"))


def finding_for(conversation_id: int) -> Finding:
    """Needs a scope."""
    for finding in _examine(Conversation.objects.filter(pk=conversation_id)):
        return finding
    raise NotFound


def questions_to_review(catalogue: Catalogue, days: Days) -> QuerySet[Question]:
    """The analyst's, latest first."""
    return Question.went_badly().filter(**days.lookup("asked_at", catalogue))


def trouble_of(question: Question) -> str:
    return str(Trouble.MARKED_WRONG.label) if question.marked_wrong else question.get_outcome_display()


def _examine(conversations: QuerySet[Conversation]) -> list[Finding]:
    ids = conversations.values("pk")
    refusals = Event.objects.filter(kind="conversation.refused", subject_id__in=ids)
    refused = set(refusals.values_list("subject_id", flat=True))
    traces = TurnTrace.objects.filter(conversation__in=ids).values_list("reply_id", flat=True)
    idle = set(traces.filter(steps=[]))
    unsure = Q(steps__contains=[{"tool": "clarify"}]) | Q(steps__contains=[{"tool": "doubt_time"}])
    dangers = PassedOnMessage.objects.filter(conversation__in=ids).exclude(danger="")
    marked = {
        **dict.fromkeys(traces.filter(unsure), Trouble.NOT_UNDERSTOOD),
        **dict.fromkeys(dangers.values_list("message_id", flat=True), Trouble.WARNED),
    }
    apologies: dict[str, Trouble] = {}
    for language in LANGUAGES:
        with translation.override(language):
            apologies |= {gettext(text): trouble for text, trouble in _APOLOGIES.items()}
    in_order = Prefetch("messages", Message.objects.order_by("id"))
    rows = list(conversations.annotate(simulated=is_simulated()).select_related("opinion").prefetch_related(in_order))
    memories = memories_of(rows)
    return [
        _finding(row, memories[row.pk], row.pk in refused, list(_stumbles(row, apologies, idle, marked)))
        for row in rows
    ]


def _stumbles(
    conversation: Conversation, apologies: dict[str, Trouble], idle: set[int], marked: dict[int, Trouble]
) -> Iterator[tuple[Trouble, str]]:
    """`idle` replies came of no command: earlier releases did not apologise for such an opening.

    `marked` has, by id, the customer's messages and the replies whose trouble is stored beside them.
    """
    for position, (said, reply) in enumerate(pairwise(conversation.messages.all())):
        if said.author == Message.Author.CUSTOMER:
            yield from ((marked[pk], said.text) for pk in (said.pk, said.reply_id) if pk in marked)
        if reply.author == Message.Author.AGENT:
            yield from ((trouble, said.text) for words, trouble in apologies.items() if words in reply.text)
        if position == 1 and reply.pk in idle and not said.action:
            yield Trouble.NOT_UNDERSTOOD, said.text


def _finding(
    conversation: Conversation, memory: dict[str, Any], was_refused: bool, stumbles: list[tuple[Trouble, str]]
) -> Finding:
    messages = list(conversation.messages.all())
    opinion = getattr(conversation, "opinion", None) or Opinion()
    is_unfinished = not conversation.hand_over_reason and memory.get("draft", {}).get("begun")
    holds = {
        Trouble.MARKED_WRONG: opinion.marked_wrong_at is not None,
        Trouble.REFUSED: was_refused,
        Trouble.HANDED_OVER: bool(conversation.hand_over_reason),
        Trouble.ABANDONED: is_unfinished and conversation.active_at < timezone.now() - SILENCE,
        **{trouble: True for trouble, _words in stumbles},
    }
    first = next((each.text for each in messages if each.author == Message.Author.CUSTOMER), "")
    return Finding(
        conversation,
        messages,
        troubles=[trouble for trouble in Trouble if holds.get(trouble)],
        words=stumbles[0][1] if stumbles else first,
        is_settled=opinion.settled_at is not None and opinion.settled_at >= conversation.active_at,
        is_simulated=getattr(conversation, "simulated", False),
    )
