"""What each kind of event and each channel is called. An application names its own kinds with `TITLES.update`."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from bookings.actors import Channel

TITLES = {
    "booking.created": _("Booking made"),
    "booking.moved": _("Booking changed"),
    "booking.cancelled": _("Booking cancelled"),
    "booking.on_the_way": _("Set off for the visit"),
    "booking.started": _("Visit started"),
    "booking.completed": _("Visit completed"),
    "booking.no_show": _("Customer did not show up"),
    "booking.reopened": _("Visit reopened"),
    "booking.recap_requested": _("Recap asked for again"),
    "bookings.imported": _("Bookings imported"),
    "series.created": _("Recurring booking made"),
    "series.moved": _("Recurring booking changed"),
    "series.cancelled": _("Recurring booking ended"),
    "series.extended": _("Recurring booking extended"),
    "series.gap_settled": _("Date without a visit dealt with"),
    "hold.placed": _("Slot held"),
    "hold.released": _("Held slot released"),
    "hold.expired": _("Hold on a slot expired"),
    "waitlist.joined": _("Joined the waitlist"),
    "waitlist.offered": _("Slot offered from the waitlist"),
    "waitlist.booked": _("Waitlist offer accepted"),
    "waitlist.declined": _("Waitlist offer declined"),
    "waitlist.lapsed": _("Waitlist offer lapsed"),
    "waitlist.left": _("Left the waitlist"),
    "waitlist.expired": _("Wait for a slot ended"),
    "verification.requested": _("Verification code asked for"),
    "verification.passed": _("Identity verified by code"),
    "api_key.revoked": _("API key revoked"),
    "member.signed_in": _("Signed in"),
    "member.signed_out": _("Signed out"),
    "member.sign_in_failed": _("Failed attempt to sign in to this account"),
    "message.retried": _("Message sent again"),
    "message.dealt_with": _("Unreached customer dealt with"),
    "opt_out.added": _("SMS stopped for a number"),
    "opt_out.removed": _("SMS resumed for a number"),
    "audit.exported": _("Audit trail exported"),
}

# For any other kind, after its subject's name. French makes nouns of them, which need not agree with it.
VERBS = {
    "created": pgettext_lazy("audit", "created"),
    "added": pgettext_lazy("audit", "added"),
    "changed": pgettext_lazy("audit", "changed"),
    "deleted": pgettext_lazy("audit", "deleted"),
    "removed": pgettext_lazy("audit", "removed"),
    "imported": pgettext_lazy("audit", "imported"),
    "exported": pgettext_lazy("audit", "exported"),
}

CHANNELS = {
    Channel.ADMIN.value: pgettext_lazy("channel", "Office"),
    Channel.API.value: pgettext_lazy("channel", "API"),
    Channel.PAGE.value: pgettext_lazy("channel", "Booking page"),
    Channel.CHAT.value: pgettext_lazy("channel", "Chat"),
    Channel.SMS.value: pgettext_lazy("channel", "SMS"),
    Channel.WHATSAPP.value: pgettext_lazy("channel", "WhatsApp"),
    Channel.CALL.value: pgettext_lazy("channel", "Phone call"),
    Channel.MCP.value: pgettext_lazy("channel", "MCP"),
    Channel.IMPORT.value: pgettext_lazy("channel", "Import"),
    Channel.COMMAND.value: pgettext_lazy("channel", "Command line"),
    Channel.JOB.value: pgettext_lazy("channel", "Automatic"),
}
