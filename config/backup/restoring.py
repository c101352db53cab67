"""Fills an empty database from a backup: its schema first, then its rows in one transaction, then later migrations."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import psycopg
from django.contrib.contenttypes.models import ContentType
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction
from psycopg import sql

from bookings.tenancy.constraints import across_businesses
from config.database import schema_locked

from . import archive, keys, schema
from .archive import Batch, Manifest
from .tables import listed, prepare_for_copying, tables_of

# Migrating fills these, so their rows are nobody's data. The backup's replace them.
_FILLED_BY_MIGRATING = {"auth_permission", "django_content_type"}

_FOREIGN_KEYS = """
    SELECT relname, conname, pg_get_constraintdef(k.oid) FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
    WHERE contype = 'f' AND relname = ANY(%s) AND pg_table_is_visible(c.oid)
"""


def restore(file: IO[bytes], migrations: set[schema.Key], new_key: str | None) -> None:
    """Takes a file that has been verified."""
    manifest, batches = archive.read(file)
    with schema_locked():
        _require_empty()
        schema.migrate_to(migrations)
        # Before the rows: a process that is killed later must not leave them without their key.
        if new_key:
            keys.adopt(new_key)
        try:
            _load(manifest, batches)
        except (psycopg.DataError, psycopg.IntegrityError, IntegrityError) as error:
            cause = str(error).partition("\n")[0]  # The next lines quote the row.
            raise CommandError(f"The database refused the backup's rows ({cause}). Nothing was restored.") from error
    ContentType.objects.clear_cache()
    try:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except Exception as error:
        with transaction.atomic():
            _truncate([table.name for table in tables_of(_database())])
        raise CommandError(f"The backup's rows could not be migrated ({error}). Nothing was restored.") from error


def _database() -> psycopg.Connection:
    connection.ensure_connection()
    database: psycopg.Connection = connection.connection
    return database


def _require_empty() -> None:
    """A business's rows cannot be seen from here, but neither can they exist without it."""
    database = _database()
    for table in tables_of(database):
        any_row = sql.SQL("SELECT FROM {} LIMIT 1").format(sql.Identifier(table.name))
        if table.name not in _FILLED_BY_MIGRATING and database.execute(any_row).rowcount:
            raise CommandError(
                f"The database is not empty ({table.name} has rows), and a restore never overwrites. "
                "Set CRENEAU_HOME to a new folder, or DATABASE_URL to a new database."
            )


def _load(manifest: Manifest, batches: Iterable[Batch]) -> None:
    names = list(manifest.columns)
    with connection.schema_editor(atomic=True) as editor:
        database = _database()
        prepare_for_copying(database)
        _require_columns(manifest)
        database.execute(sql.SQL("LOCK {}").format(listed(names)))
        _require_empty()  # Again, now that nobody can write.
        _truncate(names)
        # COPY cannot write under row-level security.
        with across_businesses(editor), _rules_set_aside(names), database.cursor() as cursor:
            for batch in batches:
                # One statement a batch: within one, libpq would buffer whatever the server has not read yet.
                statement = sql.SQL("COPY {} ({}) FROM STDIN")
                columns = listed(manifest.columns[batch.table])
                with cursor.copy(statement.format(sql.Identifier(batch.table), columns)) as copy:
                    copy.write(batch.rows)
        for table, last_values in manifest.sequences.items():
            for column, last in last_values.items():
                database.execute(
                    "SELECT setval(pg_get_serial_sequence(quote_ident(%s), %s), %s)", [table, column, last]
                )
        database.execute(sql.SQL("ANALYZE {}").format(listed(names)))


def _require_columns(manifest: Manifest) -> None:
    present = {table.name: table.columns for table in tables_of(_database())}
    for table, columns in manifest.columns.items():
        if missing := [column for column in columns if column not in present.get(table, ())]:
            what = f"the column {table}.{missing[0]}" if table in present else f"the table {table}"
            raise CommandError(
                f"The backup holds {what}, which its migrations do not make. Nothing was restored. "
                "If it was added by hand, add it to this database too, and restore again."
            )


def _truncate(names: list[str]) -> None:
    _database().execute(sql.SQL("TRUNCATE {} CASCADE").format(listed(names)))


@contextmanager
def _rules_set_aside(names: list[str]) -> Iterator[None]:
    """Triggers would rewrite what is being restored. Foreign keys are checked as they come back, a table at a time."""
    database = _database()

    def alter(table: str, change: sql.Composable) -> None:
        database.execute(sql.SQL("ALTER TABLE {} {}").format(sql.Identifier(table), change))

    foreign_keys = database.execute(_FOREIGN_KEYS, [names]).fetchall()
    for table, name, _definition in foreign_keys:
        alter(table, sql.SQL("DROP CONSTRAINT {}").format(sql.Identifier(name)))
    for table in names:
        alter(table, sql.SQL("DISABLE TRIGGER USER"))
    yield
    for table in names:
        alter(table, sql.SQL("ENABLE TRIGGER USER"))
    for table, name, definition in foreign_keys:
        alter(table, sql.SQL("ADD CONSTRAINT {} {}").format(sql.Identifier(name), sql.SQL(definition)))
