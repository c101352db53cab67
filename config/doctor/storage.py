"""The database, its schema and its roles."""

import psycopg
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from agent.analyst import schema
from agent.analyst.errors import Unavailable
from agent.analyst.guards import login
from agent.analyst.guards.server import analyst_server
from bookings.models import Business
from bookings.queries.catalogue import catalogue_of
from bookings.tenancy.tables import GLOBAL_TABLES
from config.postgresql.direct import connect

from .findings import Finding, failed, off, ok, warning

_MIGRATE = "Run `creneau migrate`."
_ANALYST_REMEDIES = {
    "off": "Write ANALYST_DATABASE_URL like postgres://replica:5432/creneau",
    "busy": "Try again when its questions have been answered.",
    "unreachable": (
        "Let the roles named analyst_… sign in with a password: see pg_hba.conf, CONNECT on the database, "
        "and any pooler's list of users. Check ANALYST_DATABASE_URL, which must name a streaming replica."
    ),
}

_UNWALLED = """
    SELECT relname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attname = 'business_id'
    WHERE relkind IN ('r', 'p') AND pg_table_is_visible(c.oid) AND relname <> ALL(%s)
      AND NOT (relrowsecurity AND relforcerowsecurity) ORDER BY 1
"""
_READABLE = """
    SELECT c.relname FROM pg_class c JOIN pg_class ours USING (relnamespace, relowner)
    WHERE ours.relname = 'bookings_business' AND c.relkind IN ('r', 'p') AND has_table_privilege(c.oid, 'SELECT')
    ORDER BY 1
"""


def server() -> Finding:
    with connect() as database:
        info = database.info
        version = f"PostgreSQL {info.server_version // 10000}"
        if settings.EMBEDDED_DATABASE:
            return ok(f"{version}, embedded in {settings.CRENEAU_HOME}")
        seen = f'{version}, "{info.dbname}" at {info.host}:{info.port}'
        if database.pgconn.ssl_in_use:
            return ok(f"{seen}, over TLS")
        if not info.hostaddr or info.hostaddr.startswith(("127.", "::1")):
            return ok(seen)
    return warning(f"{seen}, without TLS", "Unless that network is private, add ?sslmode=verify-full to DATABASE_URL.")


def migrations() -> Finding:
    loader = MigrationLoader(connection)
    applied = set(loader.applied_migrations)
    replaced = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    if due := set(loader.graph.nodes) - applied:
        return failed(f"{len(due)} to apply", _MIGRATE)
    if unknown := sorted(applied - loader.disk_migrations.keys() - replaced):
        return warning(f"A newer release has applied {'.'.join(unknown[0])}", "Upgrade Créneau on this machine.")
    return ok(f"All {len(applied)} are applied")


def role() -> Finding:
    """Connecting has already refused a role that bypasses row-level security."""
    with connect() as database:
        if tables := [name for (name,) in database.execute(_UNWALLED, [list(GLOBAL_TABLES)])]:
            return failed(
                f"Row-level security is not forced on {', '.join(tables)}",
                f"Run ALTER TABLE {tables[0]} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; and so on for each.",
            )
        return ok(f'Row-level security confines "{database.info.user}" on every table of a business')


def analyst() -> Finding:
    """Signs in as the first business's role, which it makes if that business has asked nothing yet."""
    if not (settings.EMBEDDED_DATABASE or settings.ANALYST_DATABASE_URL or settings.ANALYST_ON_PRIMARY):
        return off("ANALYST_DATABASE_URL or CRENEAU_ANALYST_ON_PRIMARY=on would turn it on")
    if not schema.is_installed():
        return failed("Its views are missing or out of date", _MIGRATE)
    with connect() as database:
        if not database.execute("SELECT FROM pg_roles WHERE rolname = current_user AND rolcreaterole").rowcount:
            remedy = f'As a PostgreSQL administrator, run ALTER ROLE "{database.info.user}" CREATEROLE;'
            return failed("It cannot make a role for each business", remedy)
    business_id = Business.objects.order_by("pk").values_list("pk", flat=True).first()
    try:
        address = analyst_server()
        if business_id is None:
            return ok("It may make roles. There is no business to sign in as yet")
        with login.session(catalogue_of(business_id), address) as own:
            own.execute("SELECT FROM services")
            readable = [name for (name,) in own.execute(_READABLE)]
    except Unavailable as problem:
        return failed(problem.message, _ANALYST_REMEDIES[problem.reason])
    except psycopg.ProgrammingError as error:
        return failed(f"It cannot read its views: {error.diag.message_primary}", _ANALYST_REMEDIES["unreachable"])
    if readable:
        return failed(
            f"Its roles can read tables, such as {readable[0]}",
            "Run REVOKE ALL ON ALL TABLES IN SCHEMA public FROM PUBLIC;",
        )
    return ok("A business's role signs in, and reads the views and no table")
