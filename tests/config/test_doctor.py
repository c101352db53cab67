import io
import logging
import re
from contextlib import suppress
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Mailbox
from django.core.management import CommandError, call_command
from django.db import connection

from tests import cast, model_server
from tests.outside import Postgres, Redis
from tests.server import PATIENCE, free_port


def findings(output):
    """Each check's state and text, by name."""
    rows = re.findall(r"^(\w+) +(\w+) +(.*(?:\n .*)*)", output, re.MULTILINE)
    return {name: (state, " ".join(text.split())) for state, name, text in rows}


def failures(output):
    return {name: text for name, (state, text) in findings(output).items() if state == "FAILED"}


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


@pytest.fixture
def doctor(transactional_db):
    def run():
        output = io.StringIO()
        with suppress(CommandError):
            call_command("doctor", wait=0, stdout=output)
        logging.disable(logging.NOTSET)
        return findings(output.getvalue())

    return run


def test_a_table_that_lost_its_wall_is_named(doctor):
    sql("ALTER TABLE bookings_customer NO FORCE ROW LEVEL SECURITY")
    try:
        state, text = doctor()["role"]
    finally:
        sql("ALTER TABLE bookings_customer FORCE ROW LEVEL SECURITY")
    assert (state, "ALTER TABLE bookings_customer" in text, doctor()["role"][0]) == ("FAILED", True, "ok")


def test_a_grant_that_opens_a_table_to_the_analyst_is_found(doctor):
    cast.workshop()
    sql("GRANT SELECT ON auth_user TO PUBLIC")
    try:
        state, text = doctor()["analyst"]
    finally:
        sql("REVOKE SELECT ON auth_user FROM PUBLIC")
    assert (state, "auth_user" in text, doctor()["analyst"][0]) == ("FAILED", True, "ok")


def test_an_analysts_server_that_does_not_answer_is_reported(doctor, settings):
    cast.workshop()
    settings.ANALYST_DATABASE_URL = f"postgres://127.0.0.1:{free_port()}/creneau"
    state, text = doctor()["analyst"]
    assert (state, "pg_hba.conf" in text) == ("FAILED", True)


def test_late_jobs_are_a_failure(doctor, clock):
    cast.workshop()
    clock.shift(timedelta(hours=3))
    state, text = doctor()["jobs"]
    assert (state, "3 hours" in text) == ("FAILED", True)


@pytest.mark.parametrize(
    ("answer", "state", "advice"),
    [
        (model_server.completion(text="ready"), "ok", "test-model"),
        (model_server.error(401), "FAILED", "OPENAI_API_KEY"),
        (model_server.error(429), "FAILED", "credit"),
    ],
)
def test_the_model_is_asked_a_question(doctor, settings, answer, state, advice):
    with model_server.model_server(settings) as server:
        server.answer = answer
        found = doctor()["model"]
    assert (found[0], advice in found[1]) == (state, True)


def test_the_mail_server_is_tried_and_sent_nothing(doctor, settings, tmp_path):
    mailbox = Mailbox(tmp_path / "inbox")
    smtp = Controller(mailbox, hostname="127.0.0.1", port=free_port(), ready_timeout=PATIENCE)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.DEFAULT_FROM_EMAIL = smtp.hostname, smtp.port, "a@example.com"
    smtp.start()
    try:
        assert doctor()["mail"][0] == "ok"
        settings.EMAIL_USE_TLS = True
        assert "STARTTLS" in doctor()["mail"][1]
    finally:
        smtp.stop()
    assert len(mailbox.mailbox) == 0


@pytest.mark.system
def test_with_everything_down_each_part_is_named_with_its_remedy_and_no_password(server):
    nowhere = f"ada:hunter2@127.0.0.1:{free_port()}"
    server.environment |= {
        "DATABASE_URL": f"postgres://{nowhere}/creneau",
        "CELERY_BROKER_URL": f"redis://{nowhere}/0",
        "EMAIL_URL": f"smtp://{nowhere}",
    }
    result = server.run("doctor", check=False)
    failed = failures(result.stdout)
    assert (result.returncode, list(failed)) == (1, ["database", "broker", "mail"])
    for text, variable in zip(failed.values(), ("DATABASE_URL", "CELERY_BROKER_URL", "EMAIL_URL"), strict=True):
        assert variable in text
    assert findings(result.stdout)["worker"] == ("skipped", "Needs the database")
    assert "hunter2" not in result.stdout + result.stderr


def test_a_wrong_home_is_reported_and_not_made(server):
    assert "CRENEAU_HOME" in failures(server.run("doctor", check=False).stdout)["database"]
    assert not server.home.exists()


@pytest.mark.system
def test_a_running_demo_is_healthy_and_a_stopped_one_is_not(server):
    server.migrated().start("--demo")
    found = findings(server.run("doctor", "--wait", PATIENCE - 20, check=False).stdout)
    healthy = ("database", "migrations", "role", "analyst", "broker", "worker", "beat")
    assert {name: found[name][0] for name in healthy} == dict.fromkeys(healthy, "ok")
    server.stop()
    failed = failures(server.run("doctor", "--wait", 1, check=False).stdout)
    assert "Last seen" in failed["worker"]
    assert "`creneau beat`" in failed["beat"]


@pytest.mark.system
def test_an_outside_installation_is_mended_by_following_the_advice(server):
    def doctor():
        return failures(server.run("doctor", "--wait", 0, check=False).stdout)

    with Postgres() as postgres, Redis() as redis:
        server.environment |= {"CELERY_BROKER_URL": redis.url, "CRENEAU_ANALYST_ON_PRIMARY": "on"}
        server.environment["DATABASE_URL"] = postgres.url.replace("//creneau:", "//postgres:")
        assert "NOBYPASSRLS" in doctor()["database"]
        server.environment["DATABASE_URL"] = postgres.url
        assert "`creneau migrate`" in doctor()["migrations"]
        server.run("migrate")
        with postgres.connect("postgres") as database:
            database.execute(re.search("ALTER ROLE.*;", doctor()["analyst"])[0])
        server.start()
        assert failures(server.run("doctor", "--wait", PATIENCE - 20).stdout) == {}
