"""The database's wall, written as constraints so that `makemigrations` carries it to every new table."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from .scope import CURRENT_BUSINESS_SQL

Schema = BaseDatabaseSchemaEditor


class SqlConstraint(models.BaseConstraint):
    """A rule that takes statements of its own after CREATE TABLE, and that only PostgreSQL can check."""

    def install(self, model: type[models.Model], table: str) -> str:
        raise NotImplementedError

    def uninstall(self, table: str) -> str:
        raise NotImplementedError

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        return self.install(model, schema_editor.quote_name(model._meta.db_table))

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return self.uninstall(schema_editor.quote_name(model._meta.db_table))

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Nothing that a form holds can break it."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SqlConstraint) and self.deconstruct() == other.deconstruct()


class RowSecurity(SqlConstraint):
    """Forced, because the application's role owns the tables and would be exempt otherwise."""

    def install(self, model: type[models.Model], table: str) -> str:
        return (
            f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; "
            f'CREATE POLICY "{self.name}" ON {table} USING (business_id = (SELECT {CURRENT_BUSINESS_SQL}))'
        )

    def uninstall(self, table: str) -> str:
        return (
            f'DROP POLICY "{self.name}" ON {table}; '
            f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY, DISABLE ROW LEVEL SECURITY"
        )


class SameBusiness(SqlConstraint):
    """Foreign keys ignore row-level security, so this one includes the business."""

    def __init__(self, *, field: str, name: str) -> None:
        super().__init__(name=name)
        self.field = field

    def install(self, model: type[models.Model], table: str) -> str:
        field: Any = model._meta.get_field(self.field)
        target = field.related_model._meta.db_table
        return (
            f'CREATE UNIQUE INDEX IF NOT EXISTS "{target}_in_business" ON "{target}" (id, business_id); '
            f'ALTER TABLE {table} ADD CONSTRAINT "{self.name}" FOREIGN KEY ("{field.column}", business_id) '
            f'REFERENCES "{target}" (id, business_id) DEFERRABLE INITIALLY DEFERRED'
        )

    def uninstall(self, table: str) -> str:
        return f'ALTER TABLE {table} DROP CONSTRAINT IF EXISTS "{self.name}"'

    def deconstruct(self) -> Any:
        path, args, kwargs = super().deconstruct()
        return path, args, {**kwargs, "field": self.field}


@contextmanager
def across_businesses(schema_editor: Schema) -> Iterator[None]:
    """Lets a data migration see every business; without it, a backfill silently updates nothing.

    The wall is down only inside the migration's transaction, which holds the tables' locks meanwhile.
    """
    if not schema_editor.connection.in_atomic_block:
        raise RuntimeError("across_businesses needs an atomic migration.")
    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT oid::regclass::text FROM pg_class WHERE relforcerowsecurity ORDER BY 1")
        tables = [table for (table,) in cursor.fetchall()]
    for table in tables:
        schema_editor.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    yield
    # A table with pending foreign-key checks cannot be altered.
    schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    for table in tables:
        schema_editor.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")
