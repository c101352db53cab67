import uuid

from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent.exchange import HandOverReason
from bookings.models.businesses import Language
from bookings.models.fields import new_token
from bookings.tenancy.tables import TenantModel


class Conversation(TenantModel):
    """Only `agent.conversations` writes it. `sender` is the number behind an SMS or a call."""

    class Reason(models.TextChoices):
        ASKED = HandOverReason.ASKED.value, _("Asked for a person")
        COMPLAINT = HandOverReason.COMPLAINT.value, _("Complaint")
        NO_PROGRESS = HandOverReason.NO_PROGRESS.value, _("No progress")
        TOO_LONG = HandOverReason.TOO_LONG.value, _("Very long conversation")
        STAFF = HandOverReason.STAFF.value, _("Taken over by staff")

    public_id = models.UUIDField(default=uuid.uuid4, editable=False)
    token = models.CharField(max_length=40, default=new_token, editable=False)
    channel = models.CharField(_("channel"), max_length=16)
    sender = models.CharField(_("phone"), max_length=20, blank=True)
    # `Actor.source` of the visitor who began a chat.
    source = models.CharField(max_length=32, blank=True, default="", db_default="", editable=False)
    language = models.CharField(_("language"), max_length=2, choices=Language)
    # The reference of the latest booking that it made or changed.
    booking = models.CharField(_("booking"), max_length=40, blank=True)

    lease = models.UUIDField(null=True, editable=False)
    lease_ends_at = models.DateTimeField(null=True, editable=False)
    # The next turn starts here, and not from whatever a failed turn may have saved.
    checkpoint_id = models.CharField(max_length=64, blank=True, editable=False)
    # The agent's message that goes with the checkpoint, until staff say something after it.
    prompt_id = models.BigIntegerField(null=True, editable=False)
    received = models.PositiveIntegerField(_("messages received"), default=0)

    handed_off_at = models.DateTimeField(_("handed over at"), null=True, blank=True)
    hand_over_reason = models.CharField(_("reason"), max_length=16, choices=Reason, blank=True)
    summary = models.TextField(_("summary"), blank=True)

    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    active_at = models.DateTimeField(_("last message"), default=timezone.now)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")
        indexes = [
            models.Index(fields=["business", "active_at"], name="conversation_by_activity"),
            models.Index(fields=["business", "sender"], name="conversation_by_sender", condition=~Q(sender="")),
        ]
        constraints = [
            models.UniqueConstraint(fields=["business", "public_id"], name="conversation_public_id"),
            models.UniqueConstraint(fields=["business", "token"], name="conversation_token"),
        ]

    def __str__(self) -> str:
        return str(self.public_id)

    @property
    def thread_id(self) -> str:
        return f"{self.business_id}:{self.public_id}"

    @property
    def handed_off(self) -> bool:
        return self.handed_off_at is not None


class Message(TenantModel):
    class Author(models.TextChoices):
        CUSTOMER = "customer", _("Customer")
        AGENT = "agent", _("Assistant")
        STAFF = "staff", _("Staff")

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages", db_index=False)
    author = models.CharField(_("from"), max_length=10, choices=Author)
    text = models.TextField(_("text"), blank=True)
    at = models.DateTimeField(_("at"), default=timezone.now)

    # A customer's message.
    action = models.CharField(max_length=300, blank=True)
    client_id = models.CharField(max_length=100, blank=True)
    # The conversation's `prompt_id` when it arrived: the only message that it can be a reply to.
    follows_id = models.BigIntegerField(null=True)
    # Until then its sender is waiting for the lease, and later messages let it go first.
    waits_until = models.DateTimeField(null=True)
    answered = models.BooleanField(default=False)
    reply_id = models.BigIntegerField(null=True)

    # The agent's.
    expects = models.CharField(max_length=100, blank=True)
    buttons = models.JSONField(default=list, encoder=DjangoJSONEncoder)

    # On the customer's message that went to the inbox while the agent stayed available, and on the reply to it.
    passed_on = models.BooleanField(default=False, db_default=False)

    # A member of staff's.
    user_id = models.BigIntegerField(null=True)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        indexes = [
            models.Index(fields=["conversation", "id"], name="message_in_order"),
            models.Index(
                fields=["conversation"], name="message_unanswered", condition=Q(author="customer", answered=False)
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "client_id"], condition=~Q(client_id=""), name="message_client_id"
            )
        ]

    def __str__(self) -> str:
        return f"{self.author} {self.pk}"


class PassedOnMessage(TenantModel):
    """A customer's message that is for staff. `booking` is the reference of the proved booking that it is about."""

    class Danger(models.TextChoices):
        MEDICAL = "medical", _("Possible medical emergency")
        CRISIS = "crisis", _("Someone may be in distress")
        HAZARD = "hazard", _("Possible danger on the spot")

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="passed_on")
    message_id = models.BigIntegerField()
    summary = models.TextField(blank=True)
    booking = models.CharField(max_length=40, blank=True)
    danger = models.CharField(max_length=10, choices=Danger, blank=True)
    at = models.DateTimeField(default=timezone.now)
    alerted_at = models.DateTimeField(null=True)
    dealt_with_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["business"], name="passed_on_waiting", condition=Q(dealt_with_at=None))]

    def __str__(self) -> str:
        return f"Passed on {self.pk}"


class Retention(TenantModel):
    """How long a business keeps an idle conversation. Without a row, the default holds."""

    DEFAULT_DAYS = 90

    days = models.PositiveSmallIntegerField(
        _("days to keep an idle conversation"),
        default=DEFAULT_DAYS,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
    )

    class Meta:
        verbose_name = _("retention of conversations")
        verbose_name_plural = _("retention of conversations")
        constraints = [models.UniqueConstraint(fields=["business"], name="one_retention_a_business")]

    def __str__(self) -> str:
        return str(self.days)
