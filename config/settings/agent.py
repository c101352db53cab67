"""The booking agent, and the chat model that may help it. Without CRENEAU_MODEL a key alone sends nothing anywhere."""

from config.errors import SetupError
from config.settings.environment import text, web_address


def _whole_number(name: str, default: int, least: int, most: int) -> int:
    written = text(name, str(default))
    if not (written.isdecimal() and least <= int(written) <= most):
        raise SetupError(f"{name} must be a whole number from {least} to {most}, such as {default}")
    return int(written)


CRENEAU_MODEL = text("CRENEAU_MODEL")
MODEL_URL = (
    CRENEAU_MODEL and web_address("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1")
) or "https://api.openai.com/v1"
MODEL_KEY = text("OPENAI_API_KEY")

MODEL_CALL_SECONDS = _whole_number("CRENEAU_MODEL_CALL_SECONDS", 8, 1, 3600)
MODEL_TURN_SECONDS = _whole_number("CRENEAU_MODEL_TURN_SECONDS", MODEL_CALL_SECONDS * 3 // 2, 1, 7200)
MODEL_RETRIES = _whole_number("CRENEAU_MODEL_RETRIES", 1, 0, 5)
MODEL_REPLY_TOKENS = _whole_number("CRENEAU_MODEL_REPLY_TOKENS", 1000, 16, 100_000)
# In each process. Beyond it the local reader answers at once.
MODEL_CALLS_AT_ONCE = _whole_number("CRENEAU_MODEL_CALLS_AT_ONCE", 64, 1, 500)
# What each business starts with, and the most that its owner may allow: the operator pays for the key.
MODEL_DAILY_TOKENS = _whole_number("CRENEAU_MODEL_DAILY_TOKENS", 1_000_000, 1, 2_000_000_000)

# A living process renews it. A conversation whose process died in mid-turn waits this long.
AGENT_LEASE_SECONDS = 10
# In each process: messages that may wait for an earlier one of their conversation. Others are told to try again.
AGENT_WAITING_MESSAGES = 16

# The first that is set decides. LangSmith's own order would let an old variable undo LANGSMITH_TRACING=false.
_SWITCHES = ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING")
LANGSMITH_TRACING = next(filter(None, map(text, _SWITCHES)), "").lower() == "true"
