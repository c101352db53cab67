from datetime import time

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent.models import Conversation, Message
from bookings.models import Booking
from bookings.tenancy.tables import TenantModel


class Thread(TenantModel):
    """How far a conversation's replies have got to its sender's phone. Ids are those of its messages."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    simulated = models.BooleanField(default=False)
    # WhatsApp's window runs from here.
    heard_at = models.DateTimeField(default=timezone.now)
    # Every reply up to this one has left or has been refused for good; of the next, so many parts have left.
    settled_id = models.BigIntegerField(default=0)
    parts_sent = models.PositiveSmallIntegerField(default=0)
    # The latest that did leave: the only one that the sender can be answering.
    shown_id = models.BigIntegerField(null=True)
    lease_ends_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation"], name="one_thread_a_conversation")]

    def __str__(self) -> str:
        return f"thread {self.pk}"


class SeenText(TenantModel):
    """Twilio may deliver a message more than once."""

    sid = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["business", "at"], name="seen_text_by_age")]
        constraints = [models.UniqueConstraint(fields=["business", "sid"], name="seen_text_once")]

    def __str__(self) -> str:
        return self.sid


class UnsentReply(TenantModel):
    """For the office to see. `cause` is a messaging `Cause`, or one of the two for a reply that is still waiting."""

    WINDOW_CLOSED = "window_closed"
    PROVIDER_DOWN = "provider_down"

    message = models.ForeignKey(Message, models.CASCADE, related_name="+", db_index=False)
    cause = models.CharField(max_length=20)
    # Taken off the office's list. The transcript still says that it did not leave.
    dismissed = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message"], name="unsent_reply_once")]

    def __str__(self) -> str:
        return self.cause


class Attendance(TenantModel):
    """A customer's word that they are coming. It holds for that start only."""

    booking = models.ForeignKey(Booking, models.CASCADE, related_name="+", db_index=False)
    start_at = models.DateTimeField()
    confirmed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["booking", "start_at"], name="attendance_once")]

    def __str__(self) -> str:
        return f"attendance {self.pk}"


def monday_to_friday() -> list[int]:
    return [0, 1, 2, 3, 4]


class CallSettings(TenantModel):
    """A business with no row has these defaults."""

    office_phone = models.CharField(_("number to transfer calls to"), max_length=20, blank=True)
    office_days = models.JSONField(_("days on which the office answers"), default=monday_to_friday, blank=True)
    office_opens = models.TimeField(_("the office answers from"), default=time(9))
    office_closes = models.TimeField(_("the office answers until"), default=time(18))
    offers_both_languages = models.BooleanField(_("offer callers both French and English"), default=True)
    records_calls = models.BooleanField(
        _("record calls"),
        default=False,
        help_text=_("Callers are told first and can refuse. Recordings stay in your Twilio account."),
    )

    class Meta:
        verbose_name = _("call settings")
        verbose_name_plural = _("call settings")
        constraints = [models.UniqueConstraint(fields=["business"], name="call_settings_once")]

    def __str__(self) -> str:
        return str(_("call settings"))


class Call(TenantModel):
    class Recording(models.TextChoices):
        OFF = "off"
        ANNOUNCED = "announced"
        RUNNING = "running"
        STOPPING = "stopping"
        REFUSED = "refused"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    sid = models.CharField(max_length=64)
    recording = models.CharField(max_length=10, choices=Recording, default=Recording.OFF)
    # The latest `Speech`, with its number. A request that Twilio sends again gets it again.
    step = models.PositiveIntegerField(default=0)
    speech = models.JSONField(default=dict)
    # In a row: silences, words too unclear to act on, or waits for one answer.
    misses = models.PositiveSmallIntegerField(default=0)
    # Somebody in the office took the transfer.
    picked_up = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "sid"], name="call_sid")]

    def __str__(self) -> str:
        return self.sid


class Proposal(TenantModel):
    """What an MCP client prepared: a `ReadBack`, as JSON. It is removed when it expires."""

    token = models.CharField(max_length=40)
    terms = models.TextField()
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "token"], name="proposal_token")]

    def __str__(self) -> str:
        return f"proposal {self.pk}"
