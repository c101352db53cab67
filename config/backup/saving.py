"""Reads every business as it was at one instant, while bookings go on."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from typing import IO

import psycopg
from django.core.management import CommandError
from django.utils import timezone
from psycopg import sql

from bookings.tenancy.scope import SETTING
from config.database import schema_locked
from config.postgresql.direct import connect

from . import archive, keys
from .archive import Batch, Manifest
from .tables import Table, listed, prepare_for_copying, tables_of

BATCH_BYTES = 1_000_000

_SEQUENCES = """
    SELECT relname, attname, pg_sequence_last_value(pg_get_serial_sequence(quote_ident(relname), attname))
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relname = ANY(%s) AND pg_table_is_visible(c.oid) AND attnum > 0 AND NOT attisdropped
"""


@dataclass(frozen=True)
class Saved:
    businesses: int
    holds_key: bool


def save(file: IO[bytes], *, with_key: bool = True) -> Saved:
    with connect() as database:
        database.isolation_level, database.read_only = psycopg.IsolationLevel.REPEATABLE_READ, True
        # The snapshot must not fall in the middle of a migration. After that, the tables' locks hold one back.
        with schema_locked():
            prepare_for_copying(database)
            tables = tables_of(database)
            if "bookings_business" not in (names := [table.name for table in tables]):
                raise CommandError("There is nothing to back up: Créneau has never run on this database.")
            database.execute(sql.SQL("LOCK {} IN ACCESS SHARE MODE").format(listed(names)))
        manifest = _manifest(database, tables, with_key=with_key)
        businesses = [pk for (pk,) in database.execute("SELECT id FROM bookings_business ORDER BY id")]
        archive.write(file, manifest, _everything(database, tables, businesses))
    return Saved(len(businesses), manifest.secret_key is not None)


def _manifest(database: psycopg.Connection, tables: list[Table], *, with_key: bool) -> Manifest:
    # Sequences ignore snapshots, so each is at least as far as the rows are.
    sequences: dict[str, dict[str, int]] = {}
    for table, column, last in database.execute(_SEQUENCES, [[table.name for table in tables]]):
        if last is not None:
            sequences.setdefault(table, {})[column] = last
    key = keys.present_key()
    return Manifest(
        version=metadata.version("creneau"),
        made_at=timezone.now().isoformat(timespec="seconds"),
        migrations=sorted(
            {f"{app}.{name}" for app, name in database.execute("SELECT app, name FROM django_migrations")}
        ),
        columns={table.name: table.columns for table in tables},
        sequences=sequences,
        key_fingerprint=keys.fingerprint(key),
        secret_key=key if with_key and keys.is_generated() else None,
    )


def _everything(database: psycopg.Connection, tables: list[Table], businesses: list[int]) -> Iterator[Batch]:
    shared = {table.name: _copy(database, table) for table in tables if not table.per_business}
    walled = {table.name: _copy(database, table) for table in tables if table.per_business}
    for name, statement in shared.items():
        yield from _batches(database, name, statement)
    for business_id in businesses:
        database.execute("SELECT set_config(%s, %s, true)", [SETTING, str(business_id)])
        for name, statement in walled.items():
            yield from _batches(database, name, statement)


def _copy(database: psycopg.Connection, table: Table) -> bytes:
    statement = sql.SQL("COPY (SELECT {} FROM {}) TO STDOUT")
    return statement.format(listed(table.columns), sql.Identifier(table.name)).as_bytes(database)


def _batches(database: psycopg.Connection, table: str, statement: bytes) -> Iterator[Batch]:
    rows = bytearray()
    with database.cursor() as cursor, cursor.copy(statement) as copy:
        for row in copy:
            rows += row
            if len(rows) >= BATCH_BYTES:
                yield Batch(table, bytes(rows))
                rows.clear()
    if rows:
        yield Batch(table, bytes(rows))
