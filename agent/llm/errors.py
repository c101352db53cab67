from enum import StrEnum


class Cause(StrEnum):
    TIMEOUT = "timeout"
    RATE_LIMITED = "rate_limited"
    UNREACHABLE = "unreachable"
    SERVER_ERROR = "server_error"
    REFUSED = "refused"
    BAD_REPLY = "bad_reply"
    BUDGET_SPENT = "budget_spent"
    BUSY = "busy"


class ModelFailed(Exception):
    """It names only the cause, since a provider's own message may repeat the prompt or the key."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause.value)
        self.cause = cause
