import pytest
from django.db import OperationalError, connection
from django.urls import path

pytestmark = [pytest.mark.urls(__name__), pytest.mark.django_db(transaction=True)]


def running(sql):
    def view(request):
        with connection.cursor() as cursor:
            cursor.execute(sql)

    return view


urlpatterns = [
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
