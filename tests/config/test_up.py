import signal
import socket
import urllib.request

import psutil
import psycopg
import pytest

from tests.server import Server, free_port, wait_until

pytestmark = pytest.mark.system


def sweep_is_consumed(server):
    """Whether beat queues a message from now on, and the worker then takes it and acknowledges it."""

    def newest():
        with server.connect() as database:
            if database.execute("SELECT to_regclass('pgmq.q_celery')").fetchone() == (None,):
                return 0
            query = "SELECT coalesce(pg_sequence_last_value('pgmq.q_celery_msg_id_seq'), 0)"
            return database.execute(query).fetchone()[0]

    before = newest()
    wait_until(lambda: newest() > before)
    sent = newest()
    with server.connect() as database:
        query = "SELECT count(*) = 0 FROM pgmq.q_celery WHERE msg_id = %s"
        return wait_until(lambda: database.execute(query, [sent]).fetchone()[0])


def keep_a_note(server):
    with server.connect() as database:
        database.execute("CREATE TABLE note AS SELECT 'kept' AS text")


def note(server):
    with server.connect() as database:
        return database.execute("SELECT text FROM note").fetchone()[0]


class TestWhileRunning:
    @pytest.fixture(scope="class")
    @staticmethod
    def server(tmp_path_factory):
        with Server(tmp_path_factory.mktemp("up") / "un dossier, très long" / ("x" * 120)) as server:
            yield server.migrated().start()

    def test_it_serves_compressed_static_files_with_nothing_collected(self, server):
        request = urllib.request.Request(f"{server.url}/static/admin/js/core.js", headers={"Accept-Encoding": "gzip"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            assert response.headers["Content-Encoding"] == "gzip"

    def test_a_second_up_on_the_same_folder_is_refused(self, server):
        second = server.run("up", "--port", free_port(), check=False)
        assert (second.returncode, server.status()) == (1, 200)
        assert "already running" in second.stderr

    def test_another_command_shares_the_database_and_leaves_it_running(self, server):
        before = server.cluster.pid()
        server.run("clearsessions")
        assert (server.cluster.pid(), server.status()) == (before, 200)

    def test_no_request_fails_after_the_database_drops_its_connections(self, server):
        with server.connect("postgres") as database:
            database.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'creneau'")
        assert {server.status() for _ in range(20)} == {200}

    def test_every_child_and_the_database_come_back_after_being_killed(self, server):
        names = ("web", "worker", "beat")
        victims = [*map(server.child, names), psutil.Process(server.cluster.pid())]
        for victim in victims:
            victim.kill()
        wait_until(lambda: all(server.child(name) not in (None, *victims) for name in names))
        wait_until(lambda: server.status() == 200)
        assert server.cluster.pid() != victims[-1].pid
        assert sweep_is_consumed(server)

    def test_the_same_worker_and_beat_carry_on_after_a_database_restart(self, server):
        assert sweep_is_consumed(server)
        before, database = [server.child("worker"), server.child("beat")], server.cluster.pid()
        psutil.Process(database).send_signal(signal.SIGQUIT)
        wait_until(lambda: server.cluster.pid() not in (None, database) and server.status() == 200)
        assert sweep_is_consumed(server)
        assert [server.child("worker"), server.child("beat")] == before


def test_data_survives_any_way_of_stopping_and_nothing_is_left_running(server):
    server.migrated().start()
    keep_a_note(server)
    server.kill()
    # The worst kind of stale pid file: its number now belongs to a live process.
    pid_file = server.cluster.data / "postmaster.pid"
    pid_file.write_text("1\n" + pid_file.read_text().partition("\n")[2])

    server.start()
    server.stop(signal.SIGKILL)
    server.start()
    assert (note(server), server.status()) == ("kept", 200)

    assert len(server.processes()) > 6
    assert server.stop(signal.SIGINT) == 0
    assert server.processes() == []
    assert "Traceback" not in server.output


def test_everything_stops_by_itself_when_up_alone_is_killed(server):
    server.migrated().start()
    server.stop(signal.SIGKILL)
    assert wait_until(lambda: not server.processes())


@pytest.mark.parametrize(
    ("migrated", "moment"),
    [
        pytest.param(False, lambda server: (server.home / "postgres.new/base").exists(), id="creating the database"),
        pytest.param(True, lambda server: server.cluster.pid(), id="starting the database"),
        pytest.param(True, lambda server: server.child("beat"), id="starting the children"),
    ],
)
def test_stopping_during_start_up_leaves_no_process(server, migrated, moment):
    (server.migrated() if migrated else server).launch()
    wait_until(lambda: moment(server) or "ready" in server.output)
    server.stop()
    assert server.processes() == []
    assert "Traceback" not in server.output


def test_a_busy_port_is_named_before_anything_starts(server):
    with socket.create_server(("127.0.0.1", server.port)):
        result = server.run("up", "--port", server.port, check=False)
    assert result.returncode == 1
    assert f"Port {server.port} is already in use" in result.stderr
    assert not server.cluster.data.exists()


def test_healthz_says_503_while_an_outside_database_is_away(server, tmp_path):
    outside = Server(tmp_path / "outside").migrated().cluster
    server.environment["DATABASE_URL"] = f"postgres://creneau@/creneau?host={outside.host}"
    with outside.in_use():
        server.start()
        assert not server.cluster.data.exists()
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(host=str(outside.host), port=5432)
    assert server.status() == 503
    with outside.in_use():
        assert wait_until(lambda: server.status() == 200)
        server.stop()
