from django.db import models
from django.utils.translation import pgettext_lazy

from agent.models import Conversation
from agent.understanding.kinds import Kind
from bookings.models import Faq, Service
from bookings.models.versions import PartOfCatalogue
from bookings.tenancy.tables import TenantModel


class Opinion(TenantModel):
    """What staff made of a conversation. It stays off the list until something is said after `settled_at`."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="opinion")
    marked_wrong_at = models.DateTimeField(null=True)
    settled_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Opinion {self.pk}"


class ReferenceCase(TenantModel):
    """A scenario for `creneau eval`, less its id and business. It holds stand-ins, and outlives its conversation."""

    conversation = models.OneToOneField(Conversation, models.SET_NULL, null=True, related_name="+")
    scenario = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"case-{self.pk}"


class TaughtExample(TenantModel):
    """A message, with stand-ins, and what the office says that it meant. It outlives its conversation."""

    # Each is compared with every message, so their number is paid for at each turn.
    MOST = 100
    LONGEST = 300

    class Meaning(models.TextChoices):
        BOOK = Kind.BOOK.value, pgettext_lazy("meaning", "Book")
        QUESTION = Kind.QUESTION.value, pgettext_lazy("meaning", "Ask")
        CANCEL = Kind.CANCEL.value, pgettext_lazy("meaning", "Cancel a booking")
        MOVE = Kind.MOVE.value, pgettext_lazy("meaning", "Move a booking")
        LOOKUP = Kind.LOOKUP.value, pgettext_lazy("meaning", "Find a booking")
        MESSAGE = Kind.MESSAGE.value, pgettext_lazy("meaning", "Leave a message for the team")
        PERSON = Kind.PERSON.value, pgettext_lazy("meaning", "Talk to a person")

    text = models.CharField(max_length=LONGEST)
    language = models.CharField(max_length=2)
    meaning = models.CharField(max_length=16, choices=Meaning)
    service = models.ForeignKey(Service, models.CASCADE, null=True, related_name="+")
    faq = models.ForeignKey(Faq, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [PartOfCatalogue(name="example_in_catalogue")]

    def __str__(self) -> str:
        return f"Example {self.pk}"

    @property
    def about(self) -> Service | Faq | None:
        return self.service or self.faq


class PastConversation(TenantModel):
    """All that is left of a conversation that expired or was erased, so that the figures do not change."""

    created_at = models.DateTimeField()
    channel = models.CharField(max_length=16)
    booked = models.BooleanField()
    handed_over = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["business", "created_at"], name="past_conversation_by_time")]

    def __str__(self) -> str:
        return f"Past conversation {self.pk}"
