"""Gets the database ready for a process: running, reachable, under a confined role, and migrated."""

import pkgutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec

import psycopg
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.recorder import MigrationRecorder

from config.errors import SetupError
from config.local.postgres import Cluster
from config.postgresql.direct import connect
from config.postgresql.role import refuse_unconfined_role

_OLDEST_SERVER = 150000
_SCHEMA_LOCK = 0x6372656E656175  # "creneau"


@contextmanager
def database_running() -> Iterator[Cluster | None]:
    """Yields the embedded cluster, or None for an outside server."""
    cluster = Cluster(settings.CRENEAU_HOME) if settings.EMBEDDED_DATABASE else None
    with cluster.in_use() if cluster else nullcontext():
        _check_server()
        try:
            yield cluster
        finally:
            disconnect()


@contextmanager
def database_ready() -> Iterator[None]:
    with database_running():
        applied = set(MigrationRecorder(connection).applied_migrations())
        due = _migrations_on_disk() - applied
        # Other machines may share an outside database, so its upgrade is the operator's decision.
        if due and applied and not settings.EMBEDDED_DATABASE and not _is_being_migrated():
            raise SetupError("The database has migrations to apply. Run `creneau migrate`, or `creneau up`.")
        if due:
            call_command("migrate", verbosity=0, interactive=False)
        yield


def require_existing() -> None:
    """For commands that look at an installation, where a new, empty one would hide a wrong CRENEAU_HOME."""
    if settings.EMBEDDED_DATABASE and not Cluster(settings.CRENEAU_HOME).data.exists():
        raise SetupError(
            f"There is no database in {settings.CRENEAU_HOME}. "
            "Set CRENEAU_HOME or DATABASE_URL as the server has it, or run `creneau up` to make one."
        )


def disconnect() -> None:
    """Close this process's connections and their pool, whose threads would not survive a fork."""
    connections.close_all()
    connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def schema_locked() -> Iterator[None]:
    """Let one process at a time change the schema, across machines and through a pooler."""
    with connect() as holder:
        holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        # A statement that waited for the lock would hold a snapshot, and CREATE INDEX CONCURRENTLY waits for those.
        while not _try_schema_lock(holder):
            time.sleep(0.1)
        yield


def _try_schema_lock(holder: psycopg.Connection) -> bool:
    return holder.execute(f"SELECT pg_try_advisory_xact_lock({_SCHEMA_LOCK})").fetchone() == (True,)


def _is_being_migrated() -> bool:
    with connect() as holder:
        return not _try_schema_lock(holder)


def _check_server() -> None:
    # Through the pool, every failure would read "couldn't get a connection".
    try:
        server = connect()
    except psycopg.Error as error:
        which = "the embedded database" if settings.EMBEDDED_DATABASE else "the database that DATABASE_URL names"
        raise SetupError(f"Cannot connect to {which}: {str(error).strip()}") from error
    with server:
        refuse_unconfined_role(server)
        if server.info.server_version < _OLDEST_SERVER:
            raise SetupError("The server that DATABASE_URL names is too old. Créneau needs PostgreSQL 15 or newer.")


def _migrations_on_disk() -> set[tuple[str, str]]:
    """By file name: importing them all, as Django's loader does, would slow every command."""
    found: set[tuple[str, str]] = set()
    for app in apps.get_app_configs():
        if spec := find_spec(f"{app.name}.migrations"):
            modules = pkgutil.iter_modules(spec.submodule_search_locations or [])
            found |= {(app.label, module.name) for module in modules if not module.ispkg and module.name[0] not in "_~"}
    return found
