"""The booking agent."""

from config.settings.environment import text

CRENEAU_MODEL = text("CRENEAU_MODEL")
