"""The analyst's views. They are made from views.toml after migrations, so that none ever holds a column in place."""

import hashlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateTimeField
from django.db.models.expressions import RawSQL

from bookings.models import Booking
from bookings.queries.figures import with_figures
from bookings.scheduling.texts import Text

SCHEMA = "analyst"
LANGUAGE_SETTING = "creneau.language"
NOW_SETTING = "creneau.now"

# `session_user` is the one thing that a statement cannot change: set_config and SET ROLE leave it alone.
_OWN_BUSINESS = "(SELECT business_id FROM analyst_login WHERE role = session_user)"
_SHORTHANDS = {
    r"local\(((?:[^()]|\([^()]*\))+)\)": (
        rf"(\1 AT TIME ZONE (SELECT time_zone FROM bookings_business WHERE id = {_OWN_BUSINESS}))"
    ),
    r"worded\(([\w.]+)\)": (
        rf"coalesce(nullif(\1 ->> current_setting('{LANGUAGE_SETTING}', true), ''), "
        r"nullif(\1 ->> 'en', ''), \1 ->> 'fr', \1 #>> '{}')"
    ),
}


@dataclass(frozen=True)
class Column:
    name: str
    sql: str
    about: Text


@dataclass(frozen=True)
class View:
    name: str
    about: Text
    source: str
    columns: tuple[Column, ...]

    @property
    def column_names(self) -> set[str]:
        return {column.name for column in self.columns}

    @property
    def definition(self) -> str:
        selected = ", ".join(f"{column.sql} AS {column.name}" for column in self.columns)
        for shorthand, meaning in _SHORTHANDS.items():
            selected = re.sub(shorthand, meaning, selected)
        source = self.source.replace("{bookings}", f"({_bookings_with_figures()})")
        return (
            f"CREATE VIEW {SCHEMA}.{self.name} WITH (security_barrier) AS "
            f"SELECT {selected} FROM {source} WHERE t.business_id = {_OWN_BUSINESS}"
        )


def _bookings_with_figures() -> str:
    """The very expressions that the reports add up, on the application's clock."""
    clock = f"coalesce(nullif(current_setting('{NOW_SETTING}', true), '')::timestamptz, now())"
    bookings = with_figures(Booking._base_manager.all(), RawSQL(clock, [], DateTimeField()))
    return str(connection.ops.compose_sql(*bookings.query.sql_with_params()))  # type: ignore[attr-defined]


def in_both_languages(texts: Sequence[str]) -> Text:
    return dict(zip(("en", "fr"), texts, strict=True))


@cache
def views() -> Mapping[str, View]:
    written = tomllib.loads(Path(__file__).with_name("views.toml").read_text("utf-8"))
    return {
        name: View(
            name,
            in_both_languages(view["about"]),
            view["from"],
            tuple(Column(key, sql, in_both_languages(about)) for key, (sql, *about) in view["columns"].items()),
        )
        for name, view in written.items()
    }


def is_installed() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT obj_description(to_regnamespace(%s), 'pg_namespace')", [SCHEMA])
        return bool(cursor.fetchone() == (_fingerprint(),))


def step_aside(plan: Sequence[object] = (), **kwargs: Any) -> None:
    if plan:
        _drop()


def come_back(**kwargs: Any) -> None:
    if is_installed():
        return
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return  # Migrated part of the way, so a table may be missing.
    with transaction.atomic(), connection.cursor() as cursor:
        _drop()
        cursor.execute(f"CREATE SCHEMA {SCHEMA}; COMMENT ON SCHEMA {SCHEMA} IS '{_fingerprint()}'")
        for view in views().values():
            cursor.execute(view.definition)
        # A role that is no business's login finds the views empty.
        cursor.execute(f"GRANT USAGE ON SCHEMA {SCHEMA} TO PUBLIC")
        cursor.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA {SCHEMA} TO PUBLIC")


def _drop() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE")


@cache
def _fingerprint() -> str:
    return hashlib.sha256("".join(view.definition for view in views().values()).encode()).hexdigest()
