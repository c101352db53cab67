"""Runs filling.py in another installation, and reads that installation's database as its administrator."""

from pathlib import Path

RELEASED = Path(__file__).with_name("released")

_TABLES = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relkind IN ('r', 'p') AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema', 'pgmq')
"""
_RULES = """
    SELECT conrelid::regclass::text, conname::text, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE contype = 'f' AND connamespace = 'public'::regnamespace
    UNION SELECT tgrelid::regclass::text, tgname, tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
    UNION SELECT relname, 'forced', '' FROM pg_class WHERE relforcerowsecurity
"""


def run(server, function, notes):
    script = f"from tests.config.backup.filling import {function}; {function}({str(notes)!r})"
    server.run("shell", "--traceback", "-v", "0", "-c", script)


def table_names(database):
    return {name for (name,) in database.execute(_TABLES)}


def rows_by_table(database):
    database.execute("SET TimeZone = 'UTC'")
    return {name: sorted(database.execute(f"SELECT t::text FROM {name} t")) for name in table_names(database)}


def rules(database):
    return set(database.execute(_RULES))
