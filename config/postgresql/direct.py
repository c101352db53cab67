"""Connections to the application's database that stay out of Django's pool and transactions."""

import psycopg
from django.db import connection
from psycopg.conninfo import make_conninfo
from psycopg.rows import TupleRow

_NOT_FOR_LIBPQ = {"context", "cursor_factory", "prepare_threshold"}


def connection_string() -> str:
    parameters = connection.get_connection_params()
    return make_conninfo(**{name: value for name, value in parameters.items() if name not in _NOT_FOR_LIBPQ})


def connect() -> psycopg.Connection[TupleRow]:
    return psycopg.connect(connection_string(), prepare_threshold=None)
