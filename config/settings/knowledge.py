"""Searching documents by meaning. Off unless CRENEAU_EMBEDDING_MODEL is set: a key alone sends nothing anywhere."""

from config.errors import SetupError
from config.settings.environment import text, web_address

_own_url = web_address("CRENEAU_EMBEDDING_URL", "https://models.example.com/v1")

EMBEDDING_MODEL = text("CRENEAU_EMBEDDING_MODEL")
EMBEDDING_URL = _own_url or text("OPENAI_BASE_URL", "https://api.openai.com/v1")
# The chat model's key is not shown to another server.
EMBEDDING_KEY = text("CRENEAU_EMBEDDING_KEY", "" if _own_url else text("OPENAI_API_KEY"))

try:
    EMBEDDING_SIMILARITY = float(text("CRENEAU_EMBEDDING_SIMILARITY", "0.5"))
except ValueError:
    EMBEDDING_SIMILARITY = 0
if not 0 < EMBEDDING_SIMILARITY <= 1:
    raise SetupError("CRENEAU_EMBEDDING_SIMILARITY must be a number above 0 and at most 1, such as 0.5")
