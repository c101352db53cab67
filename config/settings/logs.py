"""Logs go to standard error, whatever DEBUG is, and leave standard output to the commands."""

from config.errors import SetupError
from config.settings.environment import text

LOG_LEVEL = text("CRENEAU_LOG_LEVEL", "WARNING").upper()
if LOG_LEVEL not in {"DEBUG", "INFO", "WARNING", "ERROR"}:
    raise SetupError("CRENEAU_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "masked": {
            "class": "bookings.masking.MaskingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "masked"}},
    "root": {"handlers": ["console"], "level": LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": LOG_LEVEL},
        # Its warnings list every 4xx with its path, and some paths hold a customer's private token.
        "django.request": {"level": "ERROR"},
        # Below this level it prints each request and its headers.
        "twilio": {"level": "WARNING"},
    },
}
