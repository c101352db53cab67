"""Languages and time."""

from config.catalogues import locale_folders

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("fr", "Français")]
LOCALE_PATHS = locale_folders()

TIME_ZONE = "UTC"
USE_TZ = True
