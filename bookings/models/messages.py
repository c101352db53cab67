"""What is sent to customers, and how each business wants it sent."""

import uuid
from datetime import time

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from bookings.tenancy.tables import TenantModel

from .bookings import Booking
from .businesses import Language
from .customers import Customer, Verification
from .encrypted import EncryptedText
from .series import Series
from .waitlist import WaitlistEntry


class Kind(models.TextChoices):
    RECAP = "recap", pgettext_lazy("message", "Recap")
    CHANGE = "change", pgettext_lazy("message", "Change")
    AMENDMENT = "amendment", pgettext_lazy("message", "Corrected details")
    CANCELLATION = "cancellation", pgettext_lazy("message", "Cancellation")
    REMINDER = "reminder", pgettext_lazy("message", "Reminder")
    ON_THE_WAY = "on_the_way", pgettext_lazy("message", "On the way")
    SERIES_RECAP = "series_recap", pgettext_lazy("message", "Recap of a recurring booking")
    SERIES_CHANGE = "series_change", pgettext_lazy("message", "Change of a recurring booking")
    SERIES_CANCELLATION = "series_cancellation", pgettext_lazy("message", "End of a recurring booking")
    WAITING = "waiting", pgettext_lazy("message", "Place on the waitlist")
    OFFER = "offer", pgettext_lazy("message", "Waitlist offer")
    CODE = "code", pgettext_lazy("message", "Verification code")


class Status(models.TextChoices):
    SCHEDULED = "scheduled", pgettext_lazy("message", "Scheduled")
    SENDING = "sending", pgettext_lazy("message", "Sending")
    SENT = "sent", pgettext_lazy("message", "Sent")
    DELIVERED = "delivered", pgettext_lazy("message", "Delivered")
    SKIPPED = "skipped", pgettext_lazy("message", "No longer needed")
    NOT_REACHED = "not_reached", pgettext_lazy("message", "Not reached")


class Cause(models.TextChoices):
    """Why a channel did not carry a message."""

    NO_EMAIL = "no_email", _("No e-mail address.")
    NO_MAIL_SERVER = "no_mail_server", _("No mail server is set, so the e-mail was only written to a folder.")
    NO_PHONE = "no_phone", _("No phone number.")
    NO_PROVIDER = "no_provider", _("No SMS provider is set.")
    LANDLINE = "landline", _("The number cannot receive SMS.")
    OPTED_OUT = "opted_out", _("The customer replied STOP.")
    CAPPED = "capped", _("This number has reached its daily limit of SMS.")
    TOO_MANY = "too_many", _("Too many texts have left in one day, to this number or in all.")
    ONE_VISITOR = "one_visitor", _("One visitor has caused too many messages in a day.")
    QUIET_HOURS = "quiet_hours", _("It could not wait for the end of quiet hours.")
    EMAIL_REFUSED = "email_refused", _("The mail server refused it.")
    SMS_REFUSED = "sms_refused", _("The SMS provider refused it.")
    UNDELIVERED = "undelivered", _("The SMS was not delivered.")
    GAVE_UP = "gave_up", _("Every attempt to send it failed.")


class Message(TenantModel):
    """One thing to tell one customer. It is worded when it leaves, from what is true then."""

    # What called for it, so that a job that runs twice finds the same row.
    key = models.CharField(max_length=80)
    uid = models.UUIDField(default=uuid.uuid4)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    status = models.CharField(_("status"), max_length=12, choices=Status, default=Status.SCHEDULED)

    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+", verbose_name=_("customer"))
    booking = models.ForeignKey(Booking, models.CASCADE, null=True, related_name="+", verbose_name=_("booking"))
    series = models.ForeignKey(Series, models.CASCADE, null=True, related_name="+")
    waitlist_entry = models.ForeignKey(WaitlistEntry, models.CASCADE, null=True, related_name="+")
    verification = models.ForeignKey(Verification, models.CASCADE, null=True, related_name="+")
    # The booking's or the series' own, at the change that this message reports.
    sequence = models.PositiveIntegerField(default=0)

    due_at = models.DateTimeField(_("due"), default=timezone.now)
    # The start that a reminder or an offer is for, or the one that a move gave up.
    visit_at = models.DateTimeField(null=True)
    # Someone is waiting for it, so quiet hours do not apply.
    awaited = models.BooleanField(default=False)
    # The office chose the details on the customer's record over those given with the booking.
    to_record = models.BooleanField(default=False)
    # The hashed source of the customer who caused it, which may cause only so many in a day.
    source = models.CharField(max_length=64, blank=True, default="", db_default="")

    channel = models.CharField(_("channel"), max_length=10, choices=Customer.Channel, blank=True)
    recipient_name = models.CharField(_("name"), max_length=200, blank=True)
    recipient = models.CharField(_("recipient"), max_length=254, blank=True)
    subject = models.TextField(pgettext_lazy("message", "subject"), blank=True)
    body = models.TextField(_("text"), blank=True)

    # A `Cause` for each channel that was ruled out.
    causes = models.JSONField(default=dict)
    last_error = models.CharField(_("last error"), max_length=300, blank=True)
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    tried_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(pgettext_lazy("message", "sent"), null=True)
    provider_id = models.CharField(max_length=64, blank=True)
    dealt_with = models.BooleanField(_("dealt with"), default=False)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        indexes = [
            models.Index(fields=["business", "due_at"], name="message_by_due_time"),
            models.Index(fields=["business", "recipient"], name="sms_by_recipient", condition=Q(channel="sms")),
            models.Index(fields=["business"], name="message_not_reached", condition=Q(status="not_reached")),
            models.Index(fields=["business", "source", "tried_at"], name="message_by_source", condition=~Q(source="")),
        ]
        constraints = [models.UniqueConstraint(fields=["business", "key"], name="message_key")]

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.get_kind_display(), self.recipient_name)))

    @property
    def explanation(self) -> str:
        """Why each channel was ruled out, e-mail first."""
        return " ".join(dict.fromkeys(str(Cause(cause).label) for _channel, cause in sorted(self.causes.items())))


def a_day_before() -> list[int]:
    return [24]


class MessageSettings(TenantModel):
    """A business with no row has these defaults."""

    reminder_hours = models.JSONField(_("reminders"), default=a_day_before, blank=True)
    quiet_from = models.TimeField(_("quiet hours begin"), default=time(21))
    quiet_until = models.TimeField(
        _("quiet hours end"),
        default=time(8),
        help_text=_("Reminders, and SMS that nobody is waiting for, are held until then. Equal times turn this off."),
    )
    name_service = models.BooleanField(
        _("name the service"),
        default=True,
        help_text=_("Turn off to leave the service and its options out of messages and calendar files."),
    )
    name_service_in_sms = models.BooleanField(
        _("name the service in SMS too"),
        default=True,
        db_default=True,
        help_text=_("An SMS shows on a locked screen. Turn off if your services say something private."),
    )
    daily_sms_cap = models.PositiveSmallIntegerField(
        _("most SMS to one number in 24 hours"), default=10, validators=[MinValueValidator(1), MaxValueValidator(100)]
    )

    class Meta:
        verbose_name = _("message settings")
        verbose_name_plural = _("message settings")
        constraints = [models.UniqueConstraint(fields=["business"], name="message_settings_once")]

    def __str__(self) -> str:
        return str(_("Message settings"))


class MessageWording(TenantModel):
    """A business's own words for one kind of message in one language. An empty part keeps the standard words."""

    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    language = models.CharField(_("language"), max_length=2, choices=Language)
    subject = models.CharField(_("e-mail subject"), max_length=200, blank=True)
    opening = models.TextField(
        _("e-mail text"),
        max_length=2000,
        blank=True,
        help_text=_("The details of the visit and the private link always follow it."),
    )
    sms = models.TextField(_("SMS"), max_length=480, blank=True)

    class Meta:
        verbose_name = _("message wording")
        verbose_name_plural = _("message wording")
        constraints = [
            models.UniqueConstraint(
                fields=["business", "kind", "language"],
                name="message_wording_once",
                violation_error_message=_("This message already has its own wording in this language."),
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} ({self.get_language_display()})"


class TwilioAccount(TenantModel):
    account_sid = models.CharField(
        _("account SID"),
        max_length=34,
        validators=[RegexValidator(r"\AAC[0-9a-fA-F]{32}\Z", _("An account SID is AC followed by 32 characters."))],
    )
    auth_token = EncryptedText(_("auth token"))
    sms_number = models.CharField(_("number that sends SMS"), max_length=20, blank=True)
    whatsapp_number = models.CharField(_("WhatsApp number"), max_length=20, blank=True)

    class Meta:
        verbose_name = _("Twilio account")
        verbose_name_plural = _("Twilio accounts")
        constraints = [models.UniqueConstraint(fields=["business"], name="twilio_account_once")]

    def __str__(self) -> str:
        return f"Twilio …{self.account_sid[-4:]}"


class OptOut(TenantModel):
    """A number that replied STOP to this business."""

    phone = models.CharField(_("phone"), max_length=20)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("number that replied STOP")
        verbose_name_plural = _("numbers that replied STOP")
        constraints = [models.UniqueConstraint(fields=["business", "phone"], name="opt_out_once")]

    def __str__(self) -> str:
        return self.phone
