import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from config.local.postgres import Cluster
from tests.server import CRENEAU, Server, free_port

COUNT_USERS = ("shell", "-v", "0", "-c", "from django.contrib.auth.models import User; print(User.objects.count())")


def failure(server, *arguments):
    result = server.run(*arguments, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.system
def test_commands_that_race_on_a_new_folder_each_find_a_migrated_database_and_the_last_stops_it(server):
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda _: server.run(*COUNT_USERS), range(3)))
    assert [(result.stdout, result.stderr) for result in results] == [("0\n", "")] * 3
    assert server.processes() == []
    assert server.home.stat().st_mode & 0o777 == 0o700


@pytest.mark.system
def test_a_relative_home_is_taken_from_the_current_folder_and_a_failure_stops_its_database(server, tmp_path):
    server.migrated().environment["CRENEAU_HOME"] = "home"
    result = server.run("shell", "-v", "0", "-c", "1 / 0", check=False, cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("ZeroDivisionError: division by zero\n")
    assert server.cluster.log.exists()
    assert server.processes() == []


@pytest.mark.parametrize("arguments", [["help"], ["check"], ["migrate", "--help"]], ids=" ".join)
def test_a_command_that_needs_no_database_needs_no_home_folder(arguments):
    assert Server("/dev/null/nowhere").run(*arguments).stdout


def test_a_home_that_cannot_be_made_is_named():
    assert "Cannot write to /dev/null/nowhere" in failure(Server("/dev/null/nowhere"), "clearsessions")


def test_a_reader_that_leaves_early_causes_no_complaint(server):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*CRENEAU, "help"], env=server.environment, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://ada:hunter2@127.0.0.1/creneau"),
        ("DATABASE_URL", "postgres://ada:hunter2@127.0.0.1:port/creneau"),
        ("DATABASE_URL", "postgres://ada:hunter2@127.0.0.1:1"),
        ("CELERY_BROKER_URL", "hunter2"),
        ("EMAIL_URL", "smtp://ada:hunter2@"),
        ("CRENEAU_URL", "book.example.com"),
    ],
)
def test_a_bad_variable_is_named_without_its_password(server, name, value):
    server.environment[name] = value
    message = failure(server, "check")
    assert name in message
    assert "hunter2" not in message


def test_an_unreachable_database_is_named_with_the_cause(server):
    server.environment["DATABASE_URL"] = f"postgres://ada@127.0.0.1:{free_port()}/creneau"
    message = failure(server, "clearsessions")
    assert "DATABASE_URL" in message
    assert "refused" in message


def test_up_names_an_unreachable_broker(server):
    server.environment["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    assert "CELERY_BROKER_URL" in failure(server, "up", "--port", server.port)


@pytest.mark.system
class TestOnAnOutsideDatabase:
    @pytest.fixture(scope="class")
    @staticmethod
    def outside(tmp_path_factory):
        home = tmp_path_factory.mktemp("outside")
        with Cluster(home, disposable=True).in_use():
            with Server(home).connect("postgres") as database:
                database.execute("CREATE ROLE reader LOGIN BYPASSRLS")
            yield Server(home)

    @staticmethod
    def connect_as(server, outside, role):
        server.environment["DATABASE_URL"] = f"postgres://{role}@/creneau?host={outside.cluster.host}"

    @pytest.mark.parametrize(("role", "command"), [("postgres", "up"), ("reader", "worker"), ("reader", "migrate")])
    def test_a_role_that_bypasses_row_level_security_is_refused(self, server, outside, role, command):
        self.connect_as(server, outside, role)
        message = failure(server, command, *(["--port", server.port] if command == "up" else []))
        assert f'"{role}" bypasses row-level security' in message
        assert "CREATE ROLE" in message

    def test_the_role_is_refused_under_any_other_application_server_too(self, server, outside):
        self.connect_as(server, outside, "postgres")
        script = "import config.wsgi; from django.db import connection; connection.cursor()"
        result = subprocess.run([CRENEAU[0], "-c", script], env=server.environment, capture_output=True, text=True)
        assert "bypasses row-level security" in result.stderr

    def test_a_command_sets_up_an_empty_database_but_does_not_upgrade_one(self, server, outside):
        self.connect_as(server, outside, "creneau")
        assert server.run(*COUNT_USERS).stdout == "0\n"
        server.run("migrate", "sessions", "zero")
        assert "creneau migrate" in failure(server, *COUNT_USERS)
