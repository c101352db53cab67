"""The agent's share of a customer's export and erasure, and of the retention periods."""

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from agent.analyst.models import Question
from agent.channels.models import Proposal
from agent.conversations.retention import erase_conversations, look_tomorrow
from agent.models import Conversation, Message, Retention
from bookings.privacy.holders import HOLDERS, Holder
from bookings.privacy.person import Marks, Person
from bookings.privacy.retention import Keeping, add_keepings, deleting

from .memories import remembering
from .models import ReferenceCase


class _ConversationKeeping(Keeping):
    """The agent keeps this period, and applies it, itself."""

    def days(self) -> int:
        return Retention.objects.values_list("days", flat=True).first() or Retention.DEFAULT_DAYS

    def set_days(self, days: int | None) -> None:
        Retention.objects.update_or_create(defaults={"days": days or Retention.DEFAULT_DAYS})
        look_tomorrow()


def register() -> None:
    HOLDERS["conversations"] = Holder(export=_export, erase=_erase)
    label = _("Conversations, after their last message")
    old_questions = deleting(lambda cutoff: Question.objects.filter(asked_at__lt=cutoff))
    add_keepings(
        _ConversationKeeping("conversations", label, Retention.DEFAULT_DAYS, None, most_days=3650),
        Keeping("questions", _("Questions asked of the analyst"), 90, old_questions),
    )


def _mentioning(marks: Marks) -> Q:
    """In the customer's words, or in what the agent made of them: a number may have been dictated in words."""
    said = Message.objects.filter(text__iregex=marks.pattern).values("conversation")
    return Q(pk__in=said) | Q(public_id__in=remembering(marks.pattern)) | Q(sender__in=marks.phones)


def _held_by(person: Person) -> Q:
    """A phone that a family shares counts only together with the name."""
    marks, own = person.marks, person.own
    named = _mentioning(Marks(names=marks.names)) & _mentioning(Marks(phones=marks.phones, emails=marks.emails))
    references = [each.reference for each in person.requests]
    return Q(booking__in=references) | _mentioning(Marks(phones=own.phones, emails=own.emails)) | named


def _export(person: Person) -> list[object]:
    """Not those that only name them, which may be somebody else's."""
    return [
        {
            "channel": conversation.channel,
            "sender": conversation.sender,
            "summary": conversation.summary,
            "messages": list(conversation.messages.order_by("id").values("at", "author", "text")),
            "traces": list(conversation.traces.order_by("id").values("at", "route", "prompts", "steps")),
        }
        for conversation in Conversation.objects.filter(_held_by(person)).order_by("id")
    ]


def _erase(person: Person) -> None:
    theirs = Conversation.objects.filter(_held_by(person) | _mentioning(person.own))
    erase_conversations(list(theirs.select_for_update().order_by("id")))
    own = person.own.pattern
    ReferenceCase.objects.filter(scenario__iregex=own).delete()
    Question.objects.filter(Q(text__iregex=own) | Q(sql__iregex=own) | Q(attempts__iregex=own)).delete()
    # By shared details too: a proposal lasts only minutes, and confirming it would bring the customer back.
    Proposal.objects.filter(terms__iregex=person.marks.pattern).delete()
