"""Limits on visitors. docs/limits.md lists them all."""

from config.errors import SetupError
from config.settings.environment import text

_switch = text("CRENEAU_RATE_LIMITS", "on").lower()
if _switch not in ("on", "off"):
    raise SetupError("CRENEAU_RATE_LIMITS must be on or off.")

RATE_LIMITS = _switch == "on"
