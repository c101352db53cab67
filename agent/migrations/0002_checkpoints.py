"""LangGraph's checkpoint tables, behind the same wall as every other table of a business.

`setup()` adds only what its own list of versions lacks, so running it again leaves the column and the policy alone.
"""

from typing import Any

from django.db import migrations

from bookings.tenancy.scope import CURRENT_BUSINESS_SQL

TABLES = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")


def create_tables(apps: Any, schema_editor: Any) -> None:
    from agent.conversations.checkpoints import DjangoSaver

    DjangoSaver().setup()


def wall(table: str) -> str:
    """A thread's id is "business:conversation". No foreign key: Django could then no longer flush its own tables."""
    return f"""
        ALTER TABLE {table}
            ADD COLUMN IF NOT EXISTS business_id bigint NOT NULL
                GENERATED ALWAYS AS (split_part(thread_id, ':', 1)::bigint) STORED,
            ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        DROP POLICY IF EXISTS {table}_one_business ON {table};
        CREATE POLICY {table}_one_business ON {table} USING (business_id = (SELECT {CURRENT_BUSINESS_SQL}))
    """


class Migration(migrations.Migration):
    # setup() builds its indexes concurrently.
    atomic = False

    dependencies = [("agent", "0001_initial")]

    operations = [
        migrations.RunPython(create_tables, migrations.RunPython.noop),
        migrations.RunSQL([wall(table) for table in TABLES], f"DROP TABLE {', '.join(TABLES)}, checkpoint_migrations"),
    ]
