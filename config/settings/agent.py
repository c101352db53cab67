"""The booking agent."""

from config.settings.environment import text

CRENEAU_MODEL = text("CRENEAU_MODEL")

# Longer than any turn. A conversation whose process died in mid-turn waits this long.
AGENT_LEASE_SECONDS = 20
