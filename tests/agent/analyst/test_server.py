"""The fourth guard: which server is asked."""

import os
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

import psycopg
import pytest
from django.db import connection

from agent.analyst.asking import ask
from agent.analyst.errors import Unavailable
from agent.analyst.guards import login
from agent.analyst.guards.limits import fetch
from agent.analyst.guards.server import analyst_server
from config.local import programs
from config.local.postgres import PORT, Cluster
from tests import cast
from tests.database import CLUSTER
from tests.server import wait_until


def test_an_outside_database_is_not_asked_unless_the_operator_allows_it(clinic, settings):
    settings.EMBEDDED_DATABASE = False
    with pytest.raises(Unavailable, match="CRENEAU_ANALYST_ON_PRIMARY"):
        ask(business_id=clinic.id, actor=cast.STAFF, text="SELECT 1")

    settings.ANALYST_ON_PRIMARY = True
    assert connection.settings_dict["HOST"] in analyst_server()


def test_a_url_must_name_its_server_and_its_user_is_never_used(settings):
    for url in ("postgres:///creneau", "postgres://replica.invalid", "postgres://replica.invalid/creneau?no=such"):
        settings.ANALYST_DATABASE_URL = url
        with pytest.raises(Unavailable, match="must name a host"):
            analyst_server()

    settings.ANALYST_DATABASE_URL = "postgres://owner:secret@replica.invalid/creneau?sslmode=require"
    assert "sslmode=require" in analyst_server()
    assert not any(word in analyst_server() for word in ("owner", "secret"))


@contextmanager
def replica_of(primary, home):
    replica, account = Cluster(home, disposable=True), programs.Account.for_data(primary.data)
    program = programs.folder_of_programs(None) / "pg_basebackup"
    source = ["--host", primary.host, "--port", str(PORT), "--username", "postgres"]
    subprocess.run([program, *source, "--pgdata", replica.data, "--checkpoint=fast", "--no-sync"], check=True)
    # Under root the servers run as another user, to whom the primary's home folder is closed.
    socket = f"/proc/{primary.pid()}/cwd" if account else primary.host
    (replica.data / "postgresql.auto.conf").write_text(f"primary_conninfo = 'host={socket} port={PORT} user=postgres'")
    (replica.data / "standby.signal").touch()
    for path in [replica.data, *replica.data.rglob("*")] if account else []:
        os.chown(path, account.uid, account.gid)
    with replica.in_use():
        yield replica


@contextmanager
def statements_logged(primary, database):
    """On the primary and on its replicas, for every new connection."""
    with psycopg.connect(host=primary.host, port=PORT, user="postgres", dbname=database, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {database} SET log_statement = 'all'")
        connection.close()
        try:
            yield
        finally:
            admin.execute(f"ALTER DATABASE {database} RESET log_statement")
            connection.close()


@pytest.mark.django_db(transaction=True)
def test_with_a_streaming_replica_the_primary_receives_no_analyst_query(request, tmp_path, settings, monkeypatch):
    primary, database = request.config.stash[CLUSTER], connection.settings_dict["NAME"]
    monkeypatch.setattr(login, "PATIENCE_SECONDS", 60)
    with statements_logged(primary, database), replica_of(primary, tmp_path) as replica:
        settings.ANALYST_DATABASE_URL = f"postgres://{quote(str(replica.host), safe='')}:{PORT}/{database}"
        # Made after the copy, so the business and its role can only arrive by streaming.
        workshop = cast.workshop()
        asking = {"business_id": workshop.id, "actor": cast.STAFF}

        reply = ask(**asking, text="SELECT technician FROM technicians")
        assert reply.answer.table.rows == (("Ana",),)
        assert any("may lag" in line for line in reply.explanation)
        with login.session(workshop, analyst_server()) as session:
            assert fetch(session, "SELECT pg_is_in_recovery()").rows == ((True,),)
        wait_until(lambda: "AS measured" in replica.log.read_text())

    monkeypatch.setattr(login, "PATIENCE_SECONDS", 0)
    with statements_logged(primary, database), pytest.raises(Unavailable, match="not answering"):
        ask(**asking, text="SELECT technician FROM technicians")

    assert 'INSERT INTO "analyst_question"' in primary.log.read_text()
    assert "AS measured" not in primary.log.read_text()
    assert "creneau.language" not in primary.log.read_text()
