"""Row-level security keeps businesses apart only if the database role is subject to it."""

from typing import Any

import psycopg

from config.errors import SetupError

_ADVICE = """\
The database role "{role}" bypasses row-level security, so one business could see another's data.
As a PostgreSQL administrator, create an ordinary role that owns the database, and name both in DATABASE_URL:

    CREATE ROLE creneau LOGIN PASSWORD '...' NOSUPERUSER NOBYPASSRLS;
    CREATE DATABASE creneau OWNER creneau;"""


def refuse_unconfined_role(connection: psycopg.Connection[Any]) -> None:
    query = "SELECT rolname FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolbypassrls)"
    if row := connection.execute(query).fetchone():
        raise SetupError(_ADVICE.format(role=row[0]))
