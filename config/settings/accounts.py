"""Members' accounts, and who may create a business."""

from config.errors import SetupError
from config.settings.environment import text

_sign_up = text("CRENEAU_SIGN_UP", "off").lower()
if _sign_up not in ("on", "off"):
    raise SetupError("CRENEAU_SIGN_UP must be on or off.")

SIGN_UP = _sign_up == "on"
PASSWORD_RESET_TIMEOUT = 2 * 3600
