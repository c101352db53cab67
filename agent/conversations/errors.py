from django.utils.translation import gettext as _

from bookings.errors import Problem


class ConversationBusy(Problem):
    code = "conversation_busy"
    status = 409
    retry_after = 1

    def __init__(self) -> None:
        super().__init__(_("An earlier message is still being answered. Send this one again in a moment."))


class ConversationFull(Problem):
    code = "too_large"
    status = 413

    def __init__(self) -> None:
        super().__init__(_("This conversation is too long. Please start a new one."), reason="conversation_full")
