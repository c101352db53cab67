from bookings.models.messages import Cause


class Undeliverable(Exception):
    """Trying this channel again would not help. Any other failure to send is worth another try."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(detail or cause.value)
        self.cause = cause
        self.detail = detail
