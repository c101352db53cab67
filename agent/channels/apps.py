from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ChannelsConfig(AppConfig):
    name = "agent.channels"
    label = "channels"

    def ready(self) -> None:
        from agent.conversations import turn_finished
        from audit.titles import TITLES
        from bookings.outbox import subscribe

        from .calls.recording import ERASURE, note_refusal
        from .mcp.expiry import EXPIRY
        from .texts.relaying import RELAY

        subscribe(RELAY, ERASURE, EXPIRY)
        turn_finished.connect(note_refusal)
        TITLES.update(
            {
                "booking.attendance_confirmed": _("The customer confirmed that they are coming"),
                "call.recording_announced": _("Caller told that the call is recorded"),
                "call.recording_refused": _("The caller refused to be recorded"),
                "call.recording_erased": _("Recording of a call erased"),
                "conversation.simulated": _("Conversation started in the simulator"),
            }
        )
