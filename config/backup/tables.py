"""What a backup holds. The database lists its own tables, so a new one is included without a word here."""

from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import sql

# Unlogged tables are left out too, since PostgreSQL itself empties after a crash.
LEFT_OUT = {
    "django_migrations": "The manifest lists them, and a restore applies them.",
    "checkpoint_migrations": "LangGraph's own list, likewise.",
    "django_session": "Whoever read the file could take a session over. People sign in again.",
    "analyst_login": "It names roles of the old server. Each business gets a new one with its next question.",
    "config_heartbeat": "It describes processes of the old server.",
}

_TABLES = """
    SELECT relname, relrowsecurity,
           ARRAY(SELECT attname::text FROM pg_attribute
                 WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)
    FROM pg_class c
    WHERE relkind IN ('r', 'p') AND NOT relispartition AND relpersistence = 'p'
      AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
      AND pg_has_role(relowner, 'USAGE')
    ORDER BY relname
"""

# Values read back the same whatever either server's defaults are, and no limit meant for requests cuts the work short.
_SETTINGS = """
    SET LOCAL client_encoding = 'UTF8'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
    SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3;
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0
"""


@dataclass(frozen=True)
class Table:
    name: str
    per_business: bool
    columns: list[str]


def tables_of(database: psycopg.Connection[Any]) -> list[Table]:
    return [Table(*row) for row in database.execute(_TABLES) if row[0] not in LEFT_OUT]


def prepare_for_copying(database: psycopg.Connection[Any]) -> None:
    database.execute(_SETTINGS)


def listed(names: list[str]) -> sql.Composable:
    return sql.SQL(", ").join(map(sql.Identifier, names))
