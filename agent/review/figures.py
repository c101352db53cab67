"""The agent's section of a summary."""

from collections import Counter
from typing import Any

from django.db.models import Sum
from django.db.models.signals import pre_delete
from django.utils.translation import gettext as _

from agent.channels.models import Thread
from agent.models import Conversation
from agent.models.llm import ModelUse
from audit.titles import CHANNELS
from bookings.reports.content import Column, Days, Figure, Section, Table, Unit, percent
from bookings.reports.summary import FURTHER_SECTIONS
from bookings.scheduling.catalogue import Catalogue

from .findings import is_simulated
from .models import PastConversation


def register() -> None:
    FURTHER_SECTIONS.append(agent_section)
    pre_delete.connect(_keep_outcome, Conversation)


def _outcome(conversation: Conversation) -> PastConversation:
    return PastConversation(
        created_at=conversation.created_at,
        channel=conversation.channel,
        booked=bool(conversation.booking),
        handed_over=bool(conversation.hand_over_reason),
    )


def _keep_outcome(instance: Conversation, **kwargs: Any) -> None:
    if instance.received and not Thread.objects.filter(conversation=instance, simulated=True).exists():
        _outcome(instance).save()


def agent_section(catalogue: Catalogue, days: Days) -> Section:
    """A chat that was opened and never written in is not a conversation. Nor is a simulated one."""
    begun = days.lookup("created_at", catalogue)
    live = Conversation.objects.filter(~is_simulated(), **begun, received__gt=0)
    outcomes = [*map(_outcome, live), *PastConversation.objects.filter(**begun)]
    total = Counter(each.channel for each in outcomes)
    booked = Counter(each.channel for each in outcomes if each.booked)
    handed = Counter(each.channel for each in outcomes if each.handed_over)
    tokens = ModelUse.objects.filter(day__range=(days.first, days.last)).aggregate(
        read=Sum("input_tokens", default=0), written=Sum("output_tokens", default=0)
    )
    columns = (
        Column(_("Conversations"), Unit.COUNT, charted=True),
        Column(_("Booked or changed"), Unit.COUNT),
        Column(_("Conversion"), Unit.PERCENT),
        Column(_("Hand-overs"), Unit.COUNT),
    )

    def measured(conversations: int, bookings: int, hand_overs: int) -> tuple[object, ...]:
        return conversations, bookings, percent(bookings, conversations), hand_overs

    overall = measured(total.total(), booked.total(), handed.total())
    figures = (
        *(Figure(column.label, column.unit, value) for column, value in zip(columns, overall, strict=True)),
        Figure(_("Tokens sent to the model"), Unit.COUNT, tokens["read"]),
        Figure(_("Tokens written by the model"), Unit.COUNT, tokens["written"]),
    )
    rows = [(str(CHANNELS[key]), *measured(count, booked[key], handed[key])) for key, count in total.most_common()]
    return Section(_("Assistant"), figures, (Table(_("By channel"), (Column(_("Channel")), *columns), rows),))
