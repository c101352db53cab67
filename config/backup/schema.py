"""Gives an empty database the schema that a backup was made with, whichever side of it the database is on."""

from django.core.management.sql import emit_pre_migrate_signal
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from .archive import Manifest, TooNew

Key = tuple[str, str]


def migrations_of(manifest: Manifest) -> set[Key]:
    """Refuses a backup with a migration that this release does not have."""
    recorded = {(app, name) for app, _, name in (each.partition(".") for each in manifest.migrations)}
    known = MigrationLoader(None).disk_migrations
    replaced = {key for migration in known.values() for key in migration.replaces}
    if unknown := sorted(recorded - known.keys() - replaced):
        raise TooNew(manifest.version, f"with the migration {'.'.join(unknown[0])}")
    squashed = {key for key, migration in known.items() if migration.replaces and recorded >= set(migration.replaces)}
    return recorded | squashed


def migrate_to(wanted: set[Key]) -> None:
    for backwards in (True, False):
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        ends: list[tuple[str, str | None]] = [(app, None) for app in executor.loader.migrated_apps]
        whole_way = executor.migration_plan(ends if backwards else graph.leaf_nodes())
        if plan := [step for step in whole_way if ((step[0].app_label, step[0].name) in wanted) != backwards]:
            # The analyst's views step aside on this signal. The migration that ends a restore brings them back.
            emit_pre_migrate_signal(0, False, connection.alias, plan=plan)
            executor.migrate([], plan=plan)
