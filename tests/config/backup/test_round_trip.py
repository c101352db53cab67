import subprocess
from dataclasses import replace

import pytest

from config.backup import archive
from tests.config.backup import installations
from tests.outside import Postgres
from tests.server import CRENEAU, PATIENCE, Server

pytestmark = pytest.mark.system

NOT_COPIED = {"analyst_login", "django_migrations"}
UNLOGGED = {"bookings_counter", "bookings_submission"}


def recipients(server):
    return {message["To"].addresses[0].addr_spec for message in server.mail()}


def test_businesses_move_from_the_embedded_database_to_postgresql_15_and_go_on_there(server, tmp_path):
    backup, notes = tmp_path / "creneau.backup", tmp_path / "notes.json"
    installations.run(server.migrated(), "fill", notes)
    server.run("backup", backup)
    with server.cluster.in_use(), server.connect("postgres") as database:
        rows, rules = installations.rows_by_table(database), installations.rules(database)
    hard = ("checkpoints", "bookings_upload", "knowledge_chunk", "audit_entry", "bookings_job")
    assert [table for table in hard if not rows[table]] == []

    with Postgres("CREATEROLE") as postgres, Server(tmp_path / "new", DATABASE_URL=postgres.url) as new:
        new.environment["CRENEAU_ANALYST_ON_PRIMARY"] = "on"
        command = [*CRENEAU, "restore", "-"]
        piped = subprocess.run(
            command, env=new.environment, input=backup.read_bytes(), capture_output=True, timeout=2 * PATIENCE
        )
        assert piped.stdout.startswith(b"Restored 2 businesses"), piped.stderr
        with postgres.connect("postgres") as database:
            restored = installations.rows_by_table(database)
            assert {table for table in rows if restored[table] != rows[table]} - UNLOGGED == NOT_COPIED
            assert installations.rules(database) == rules
        installations.run(new, "check", notes)
        assert {"hugo@example.com", "lea@example.com"} <= recipients(new)


@pytest.mark.parametrize("backup", sorted(installations.RELEASED.glob("*.backup")), ids=lambda path: path.stem)
def test_a_released_backup_is_migrated_and_read_whole_and_its_read_back_is_confirmed(server, backup):
    # Already migrated, as after a first `creneau up`, so the restore must also undo every later migration.
    server.migrated().run("restore", backup)
    server.run("migrate", "--check")
    installations.run(server, "check", backup.with_suffix(".json"))
    assert {"hugo@example.com", "lea@example.com"} <= recipients(server)


def test_an_office_member_in_a_released_backup_comes_back_as_a_manager(server, tmp_path):
    with (installations.RELEASED / "0.1.0.backup").open("rb") as released, (tmp_path / "office").open("wb") as file:
        manifest, batches = archive.read(released)
        members = [
            replace(each, rows=each.rows.replace(b"\towner\t", b"\toffice\t", 1))
            if each.table == "bookings_membership"
            else each
            for each in batches
        ]
        archive.write(file, manifest, members)

    server.migrated().run("restore", tmp_path / "office")

    with server.cluster.in_use(), server.connect("postgres") as database:
        assert set(database.execute("SELECT role FROM bookings_membership")) == {("owner",), ("manager",)}
