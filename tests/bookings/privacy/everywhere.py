"""Looks in every table that PostgreSQL has, so that one added later is searched without anyone thinking of it."""

import re

from django.db import connection

from bookings.tenancy import scope


def rows_by_table(business):
    """Each row as JSON text, with binary columns decoded."""
    with scope(business.id), connection.cursor() as cursor:
        cursor.execute("SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace")
        tables = {}
        for (table,) in cursor.fetchall():
            cursor.execute(f'SELECT to_jsonb(t)::text FROM "{table}" t ORDER BY 1')
            tables[table] = [re.sub(r"\\\\x((?:[0-9a-f]{2})+)", _decoded, row) for (row,) in cursor.fetchall()]
    return tables


def _decoded(found):
    return bytes.fromhex(found[1]).decode(errors="replace")


def tables_holding(business, pattern):
    return {table for table, rows in rows_by_table(business).items() if re.search(pattern, "".join(rows), re.I)}
