"""E-mail: the SMTP server that EMAIL_URL names, else files under CRENEAU_HOME."""

import re
from urllib.parse import unquote, urlsplit

from config.errors import SetupError
from config.settings.environment import text, url
from config.settings.installation import CRENEAU_HOME

_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465, "smtps": 465}
_EXAMPLE = "smtp://host:25 or smtp+tls://user:password@host:587"
_server = urlsplit(url("EMAIL_URL", _PORTS, _EXAMPLE))

DEFAULT_FROM_EMAIL = text("DEFAULT_FROM_EMAIL", "creneau@localhost")
EMAIL_FILE_PATH = CRENEAU_HOME / "mail"
EMAIL_TIMEOUT = 15

_allowance = re.fullmatch(r"([1-9][0-9]{0,7}) *, *([1-9][0-9]{0,7})", text("CRENEAU_LIMIT_MESSAGES", "12,100"))
if not _allowance:
    raise SetupError("CRENEAU_LIMIT_MESSAGES must be a number for one recipient, then one for all, like 12,100")
# What one visitor can cause in 24 hours.
MESSAGES_BY_SOURCE = int(_allowance[1]), int(_allowance[2])

if not _server.scheme:
    EMAIL_BACKEND = "config.mail.FolderBackend"
elif not _server.hostname:
    raise SetupError(f"EMAIL_URL names no host. Write it like {_EXAMPLE}")
else:
    EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    EMAIL_HOST = _server.hostname
    EMAIL_PORT = _server.port or _PORTS[_server.scheme]
    EMAIL_HOST_USER = unquote(_server.username or "")
    EMAIL_HOST_PASSWORD = unquote(_server.password or "")
    # "smtps" is TLS from the first byte, except on the submission port, where servers expect STARTTLS.
    EMAIL_USE_TLS = _server.scheme == "smtp+tls" or (_server.scheme == "smtps" and EMAIL_PORT == 587)
    EMAIL_USE_SSL = _server.scheme != "smtp" and not EMAIL_USE_TLS
