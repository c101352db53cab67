"""The sentence encoder: fetched on first use, unless CRENEAU_ENCODER names a local copy or is `off`."""

from pathlib import Path

from config.settings.environment import text

_written = text("CRENEAU_ENCODER", "on")

ENCODER_ON = _written.lower() != "off"
ENCODER_COPY = None if _written.lower() in ("on", "off") else Path(_written).expanduser().absolute()
