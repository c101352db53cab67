"""When a caller needs a person."""

from datetime import timedelta

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent.channels.models import CallSettings
from agent.models import Conversation
from bookings import wording
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import Shift, epoch

from .speaking import spoken


def call_settings() -> CallSettings:
    """Needs a scope."""
    return CallSettings.objects.first() or CallSettings()


def is_answering(catalogue: Catalogue, settings: CallSettings) -> bool:
    now, shift = timezone.now(), Shift.between(settings.office_opens, settings.office_closes)
    today = catalogue.local_date(now)
    days = [day for day in (today - timedelta(days=1), today) if day.weekday() in settings.office_days]
    spans = [shift.on(day, catalogue.zone) for day in days if not catalogue.is_holiday(day)]
    return bool(settings.office_phone) and any(span.start <= epoch(now) < span.end for span in spans)


def briefing(catalogue: Catalogue, conversation: Conversation) -> str:
    """What whoever picks up hears before the caller is put through."""
    with translation.override(catalogue.language):
        lines = [_("The automated assistant is passing you a call."), conversation.get_hand_over_reason_display()]
        lines.append(conversation.summary or wording.phone(catalogue, conversation.sender))
        return spoken(catalogue, "\n".join(lines))
