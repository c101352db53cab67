"""PostgreSQL: the server that DATABASE_URL names, else the embedded one."""

from typing import Any
from urllib.parse import unquote

from config.errors import SetupError
from config.local import postgres
from config.settings.environment import env, url
from config.settings.installation import CRENEAU_HOME

_EXAMPLE = "postgres://user:password@host:5432/database"
_url = url("DATABASE_URL", {"postgres", "postgresql"}, _EXAMPLE)

EMBEDDED_DATABASE = not _url


def _server() -> dict[str, Any]:
    if EMBEDDED_DATABASE:
        host = postgres.Cluster(CRENEAU_HOME).host
        return {"HOST": str(host), "PORT": postgres.PORT, "NAME": postgres.DATABASE, "USER": postgres.ROLE}
    server: dict[str, Any] = env.db_url_config(_url)
    if not server.get("NAME"):
        raise SetupError(f"DATABASE_URL names no database. Write it like {_EXAMPLE}")
    # libpq writes a socket's folder as a percent-encoded host.
    return server | {"HOST": unquote(server.get("HOST", ""))}


_database = _server()
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        **_database,
        "ENGINE": "config.postgresql",
        # They do not survive a pooler in transaction mode.
        "DISABLE_SERVER_SIDE_CURSORS": True,
        "OPTIONS": {
            "connect_timeout": 3,
            # Notice a server that vanished without closing its connections.
            "keepalives_idle": 30,
            "tcp_user_timeout": 10_000,
            **_database.get("OPTIONS", {}),
            "pool": {
                "min_size": 1,
                # Further threads queue before the pool, so `timeout` runs out only when the server is away.
                "max_size": 20,
                "timeout": 3,
                "max_idle": 60,
                # The pool doubles its pause between attempts. Giving up early lets the next request try at once.
                "reconnect_timeout": 1,
            },
        },
    }
}

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
