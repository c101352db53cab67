"""SECRET_KEY encrypts the credentials among the rows, so it travels with them or is checked against them."""

from django.conf import settings
from django.core.management import CommandError
from django.utils.crypto import salted_hmac

from config.local.home import prepare_home, secret_key, write_whole
from config.settings.environment import text

from .archive import Manifest

_OTHER_KEY = """\
The backup was made under another SECRET_KEY, which encrypts second factors and the credentials of Twilio, webhooks \
and calendars. Nothing was restored.
{advice}
If that key is lost, add --lose-credentials: everything else is restored, and those must be entered again."""


def is_generated() -> bool:
    """An operator who set no key may not know that there is one to keep."""
    return not text("SECRET_KEY")


def present_key() -> str | None:
    """Without making one."""
    if is_generated() and not (settings.CRENEAU_HOME / "secret_key").exists():
        return None
    return str(settings.SECRET_KEY)


def fingerprint(key: str | None) -> str:
    return salted_hmac("creneau.backup", "", key, algorithm="sha256").hexdigest()[:16] if key else ""


def key_to_adopt(manifest: Manifest, *, lose_credentials: bool) -> str | None:
    """The backup's key, if this installation should take it. Refuses a restore that would leave credentials unread."""
    present = present_key()
    if manifest.key_fingerprint in ("", fingerprint(present)):
        return None
    # With DATABASE_URL, a key in the home folder may be in use for another database.
    if manifest.secret_key and is_generated() and (present is None or settings.EMBEDDED_DATABASE):
        return manifest.secret_key
    if lose_credentials:
        return None
    if manifest.secret_key:
        advice = "Set SECRET_KEY to the backup's key, which `creneau restore --print-key FILE` prints."
    else:
        advice = "Set SECRET_KEY to the old installation's, which is in its environment or in CRENEAU_HOME/secret_key."
    raise CommandError(_OTHER_KEY.format(advice=advice))


def adopt(key: str) -> None:
    prepare_home(settings.CRENEAU_HOME)
    path = settings.CRENEAU_HOME / "secret_key"
    if path.exists():
        # Older backups may need it.
        path.replace(path.with_name(f"secret_key.{fingerprint(path.read_text().strip())}"))
    write_whole(path, key.encode())
    secret_key.cache_clear()
