"""The fourth guard: queries go to the server that the operator chose for them, and never fall back to another."""

from typing import Any

import psycopg
from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from agent.analyst.errors import Unavailable

_NOT_FOR_LIBPQ = {"context", "cursor_factory", "prepare_threshold"}
_OWN_OPTIONS = {"application_name": "creneau-analyst", "connect_timeout": 3, "tcp_user_timeout": 10_000}


def analyst_server() -> str:
    """A connection string without a user or a password."""
    if settings.ANALYST_DATABASE_URL:
        parameters = _named_server()
    elif settings.EMBEDDED_DATABASE or settings.ANALYST_ON_PRIMARY:
        parameters = connection.get_connection_params()
    else:
        message = _(
            "The analyst is off. The server's operator can name a replica in ANALYST_DATABASE_URL, "
            "or allow the main database with CRENEAU_ANALYST_ON_PRIMARY=on."
        )
        raise Unavailable(message, reason="off")
    kept = {name: value for name, value in parameters.items() if name not in {"user", "password", *_NOT_FOR_LIBPQ}}
    return make_conninfo(**{**_OWN_OPTIONS, **kept})


def _named_server() -> dict[str, Any]:
    try:
        parameters = conninfo_to_dict(settings.ANALYST_DATABASE_URL)
    except psycopg.ProgrammingError:
        parameters = {}
    # Left to itself, libpq would try this machine's own server.
    if not (parameters.get("host") and parameters.get("dbname")):
        raise Unavailable(_("The analyst is off: ANALYST_DATABASE_URL must name a host and a database."), reason="off")
    return parameters
