"""Breaks each part of a real `creneau up` while customers book and chat."""

import signal
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.server import Server, wait_until

from .promise import check_promise
from .traffic import Customer, Traffic, open_businesses

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("kills") / "home") as server:
        open_businesses(server.migrated().start())
        yield server


@contextmanager
def under_load(server):
    paused = Customer([server.port])
    with Traffic(server.port) as traffic:
        paused.chat_to_the_read_back()
        traffic.flows()
        yield traffic
        traffic.flows()
        traffic.acknowledged[paused.confirm()] = paused.email
    with server.connect("postgres") as database:
        check_promise(database, server.mail, traffic.acknowledged)


def wait_for_work_in_hand(server, rows):
    with server.connect("postgres") as database:
        wait_until(lambda: database.execute(f"SELECT 1 FROM {rows} LIMIT 1").fetchone())


def test_the_web_server_s_workers_are_killed(server):
    with under_load(server) as traffic:
        master = server.child("web")
        wait_for_work_in_hand(server, "agent_conversation WHERE lease_ends_at > now()")
        for worker in master.children():
            worker.kill()
    assert server.child("web") == master
    assert 503 not in traffic.failures


@pytest.mark.parametrize("name", ["web", "worker", "beat"])
def test_a_child_is_killed(server, name):
    with under_load(server):
        victim = server.child(name)
        wait_for_work_in_hand(server, "bookings_job WHERE attempts > 0")
        victim.kill()
        wait_until(lambda: server.child(name) not in (None, victim))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["killed", "restarted"])
def test_the_database_stops(server, how):
    children = [server.child(name) for name in ("web", "worker", "beat")]
    with under_load(server):
        postmaster = psutil.Process(server.cluster.pid())
        for victim in [postmaster, *(postmaster.children() if how == signal.SIGKILL else [])]:
            with suppress(psutil.NoSuchProcess):
                victim.send_signal(how)
        wait_until(lambda: server.cluster.pid() not in (None, postmaster.pid))
    assert [server.child(name) for name in ("web", "worker", "beat")] == children


def test_the_queue_in_the_database_is_emptied(server):
    with under_load(server), server.connect() as database:
        for _ in range(5):
            wait_until(lambda: database.execute("DELETE FROM pgmq.q_celery").rowcount)


def test_everything_is_killed_at_once(server):
    with under_load(server) as traffic:
        server.kill()
        assert {"postmaster.pid", ".s.PGSQL.5432"} <= {file.name for file in server.cluster.data.iterdir()}
        server.start()
    assert traffic.failures[None]
    assert "Intact" in server.run("audit", "verify").stdout
