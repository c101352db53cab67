import errno
import os

import pytest
from django.db import OperationalError, connection
from django.http import HttpResponse
from django.urls import path

from config import health, urls

pytestmark = [pytest.mark.urls(__name__), pytest.mark.django_db(transaction=True)]


def running(sql):
    def view(request):
        with connection.cursor() as cursor:
            cursor.execute(sql)

    return view


FULL = "DO $$ BEGIN RAISE disk_full; END $$"


def no_space(*args, **kwargs):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def remembering(request):
    request.session["seen"] = True
    return HttpResponse()


handler500 = urls.handler500
urlpatterns = [
    path("healthz", health.healthz),
    path("api/full", running(FULL)),
    path("full", running(FULL)),
    path("api/upload", no_space),
    path("remember", remembering),
    path("api/lost", running("SELECT pg_terminate_backend(pg_backend_pid())")),
    path("slow", running("SET LOCAL statement_timeout = 1; SELECT pg_sleep(5)")),
]


def test_a_lost_database_is_a_translated_503(client):
    response = client.get("/api/lost", headers={"Accept-Language": "fr"})
    connection.close()
    assert (response.status_code, response["Content-Type"]) == (503, "application/problem+json")
    assert "indisponible" in response.json()["detail"]


def test_a_faulty_query_is_not_passed_off_as_an_outage(client):
    with pytest.raises(OperationalError, match="statement timeout"):
        client.get("/slow")


@pytest.mark.parametrize(
    ("url", "kind"),
    [("/api/full", "application/problem+json"), ("/api/upload", "application/problem+json"), ("/full", "text/plain")],
)
def test_a_full_disk_is_a_503(client, url, kind):
    response = client.get(url)
    assert (response.status_code, response["Content-Type"].partition(";")[0]) == (503, kind)


def test_a_full_disk_is_a_503_when_it_is_the_session_that_cannot_be_saved(client):
    client.raise_request_exception = False

    def full(execute, sql, params, many, context):
        return execute(FULL, None, many, context) if sql.startswith("INSERT") else execute(sql, params, many, context)

    with connection.execute_wrapper(full):
        assert client.get("/remember").status_code == 503


def test_healthz_says_503_while_either_disk_is_full(client, monkeypatch):
    with connection.execute_wrapper(lambda execute, sql, *rest: execute(FULL, *rest)):
        of_the_database = client.get("/healthz")
    with monkeypatch.context() as patched:
        patched.setattr("tempfile.TemporaryFile", no_space)
        of_the_server = client.get("/healthz")

    assert {(each.status_code, each.text) for each in (of_the_database, of_the_server)} == {(503, "disk full\n")}
    assert client.get("/healthz").status_code == 200
