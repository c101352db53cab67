"""Where the analyst's queries run, and how far they may go."""

from config.errors import SetupError
from config.settings.environment import text, url

# Only its host, port, database and options count: each business signs in with a role of its own.
ANALYST_DATABASE_URL = url("ANALYST_DATABASE_URL", {"postgres", "postgresql"}, "postgres://replica:5432/database")

_primary = text("CRENEAU_ANALYST_ON_PRIMARY", "off").lower()
if _primary not in ("on", "off"):
    raise SetupError('CRENEAU_ANALYST_ON_PRIMARY must be "on" or "off".')
ANALYST_ON_PRIMARY = _primary == "on"

ANALYST_SECONDS = 5.0
ANALYST_CONNECTIONS = 3
ANALYST_BYTES = 256_000
