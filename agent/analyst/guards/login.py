"""The second guard: a read-only session of the business's own role, which can read the views and nothing else."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

import psycopg
from django.conf import settings
from django.db import ProgrammingError, connection
from django.utils import timezone
from django.utils.translation import gettext as _
from psycopg import sql

from agent.analyst.errors import Unavailable
from agent.analyst.models import Login
from agent.analyst.schema import LANGUAGE_SETTING, NOW_SETTING, SCHEMA
from bookings import wording
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope
from bookings.tenancy.scope import SETTING

# A new role takes a moment to reach a replica, and a closed session to leave the role's count.
PATIENCE_SECONDS = 2.0

logger = logging.getLogger(__name__)


@contextmanager
def session(catalogue: Catalogue, server: str) -> Iterator[psycopg.Connection]:
    """One transaction that never commits, on a connection that is never used again."""
    with closing(_connect(server, login_of(catalogue.id))) as own:
        own.read_only = True
        prepare_session(own, catalogue, timezone.now())
        yield own


def prepare_session(own: psycopg.Connection, catalogue: Catalogue, now: datetime) -> None:
    """Row-level security still applies under the views, so a statement that changes the business finds no rows."""
    values = {
        SETTING: str(catalogue.id),
        LANGUAGE_SETTING: wording.language(),
        NOW_SETTING: now.isoformat(),
        "search_path": SCHEMA,
        "TimeZone": catalogue.time_zone,
        "standard_conforming_strings": "on",
        "transaction_read_only": "on",
        "jit": "off",
    }
    query = "SELECT set_config(name, value, true) FROM unnest(%s::text[], %s::text[]) AS setting (name, value)"
    own.execute(query, [list(values), list(values.values())])


def login_of(business_id: int) -> Login:
    """Makes the role on first use, and again after a restore, since a dump holds no roles."""
    with scope(business_id), connection.cursor() as cursor:
        login, _created = Login.objects.select_for_update().get_or_create()
        cursor.execute("SELECT FROM pg_roles WHERE rolname = %s", [login.role])
        if not cursor.rowcount:
            try:
                cursor.execute(_creation(login))
            except ProgrammingError:
                message = _("The analyst is off: the server's operator must give the database role CREATEROLE.")
                raise Unavailable(message, reason="no_createrole") from None
    return login


def _creation(login: Login) -> str:
    primary: psycopg.Connection = connection.connection
    # Hashed here, so that the server's log cannot hold the password.
    verifier = primary.pgconn.encrypt_password(login.password.encode(), login.role.encode(), b"scram-sha-256")
    statements = sql.SQL(
        "CREATE ROLE {role} LOGIN NOINHERIT CONNECTION LIMIT {connections} PASSWORD {verifier};"
        "ALTER ROLE {role} SET default_transaction_read_only = on"
    )
    role = sql.Identifier(login.role)
    return statements.format(role=role, connections=settings.ANALYST_CONNECTIONS, verifier=verifier.decode()).as_string(
        primary
    )


def _connect(server: str, login: Login) -> psycopg.Connection:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return psycopg.connect(server, user=login.role, password=login.password, client_encoding="utf8")
        except psycopg.OperationalError as error:
            if time.monotonic() < deadline:
                time.sleep(0.2)
                continue
            # A failure to connect carries no SQLSTATE.
            if "too many connections" in str(error):
                raise Unavailable(_("The analyst is busy. Try again in a moment."), reason="busy") from None
            logger.warning("The analyst cannot connect: %s", error)
            raise Unavailable(_("The analyst's database is not answering."), reason="unreachable") from None
