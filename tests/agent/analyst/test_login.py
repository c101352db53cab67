"""The second guard alone: any text at all is sent on the business's own session."""

from contextlib import ExitStack

import psycopg
import pytest
from django.db import connection
from psycopg import errors

from agent.analyst.errors import Unavailable
from agent.analyst.guards import login
from agent.analyst.guards.server import analyst_server
from agent.analyst.models import Login
from agent.analyst.schema import views
from bookings.models import Business
from bookings.tenancy import scope
from tests import cast

pytestmark = pytest.mark.django_db(transaction=True)

WRITABLE = "COMMIT; SET default_transaction_read_only = off; COMMIT; BEGIN READ WRITE; COMMIT; BEGIN READ WRITE"


def run(business, *statements):
    with login.session(business, analyst_server()) as session:
        for statement in statements:
            cursor = session.execute(statement)
        return cursor.fetchall()


def fails(business, *statements):
    with pytest.raises(psycopg.Error) as raised:
        run(business, *statements)
    return type(raised.value)


def has_role(name):
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM pg_roles WHERE rolname = %s", [name])
        return cursor.rowcount == 1


def test_a_session_reads_its_own_business_and_nothing_else(visits, clinic, cleaners):
    ours, theirs = login.login_of(clinic.id), login.login_of(cleaners.id)
    assert run(cleaners, "SELECT reference FROM bookings") == [(visits[2].reference,)]
    assert run(clinic, "SELECT reference FROM bookings ORDER BY day") == [(each.reference,) for each in visits[:2]]
    assert clinic.slug not in ours.role

    become = f"SELECT set_config('creneau.business_id', '{cleaners.id}', false)"
    for view in views():
        assert run(clinic, become, f"SELECT * FROM {view}") == []
    for role in ("creneau", theirs.role):
        for statement in (f"SET ROLE {role}", f"SET SESSION AUTHORIZATION {role}"):
            assert fails(clinic, statement) is errors.InsufficientPrivilege
        assert fails(clinic, f"SELECT set_config('role', '{role}', false)") is errors.InsufficientPrivilege

    readable = """SELECT DISTINCT relnamespace::regnamespace::text FROM pg_class
        WHERE relkind IN ('r', 'v', 'm', 'p') AND has_any_column_privilege(oid, 'SELECT, INSERT, UPDATE')"""
    assert set(run(clinic, readable)) == {("analyst",), ("pg_catalog",), ("information_schema",)}
    assert fails(clinic, "SELECT * FROM pg_authid") is errors.InsufficientPrivilege
    assert run(clinic, "SELECT * FROM pg_stats WHERE schemaname = 'public'") == []
    assert run(clinic, "SELECT proname FROM pg_proc WHERE prosecdef") == []

    # It is read-only, and still cannot write once it has undone that.
    assert fails(clinic, "CREATE TEMP TABLE mine ()") is errors.ReadOnlySqlTransaction
    for statement in (
        "WITH gone AS (DELETE FROM analyst.services RETURNING 1) SELECT * FROM gone",
        "SELECT 1; DELETE FROM public.bookings_booking",
        "SELECT * FROM analyst.services FOR UPDATE",
        "SELECT * FROM public.bookings_customer",
        "CREATE TABLE analyst.mine ()",
        "CREATE TABLE public.mine ()",
        f"ALTER ROLE {ours.role} CONNECTION LIMIT 100",
    ):
        assert fails(clinic, WRITABLE, statement) is errors.InsufficientPrivilege, statement

    everything = repr([run(clinic, f"SELECT * FROM {view}") for view in views()])
    assert visits[0].reference in everything
    for private in ("Alice", "Martin", "199001111", "example.com", visits[0].token, visits[2].reference):
        assert private not in everything


def test_a_role_has_few_connections_comes_back_after_a_restore_and_goes_with_its_business(settings, monkeypatch):
    workshop, other = cast.workshop(), cast.workshop(slug="other")
    monkeypatch.setattr(login, "PATIENCE_SECONDS", 0)
    with ExitStack() as sessions:
        for _ in range(settings.ANALYST_CONNECTIONS):
            sessions.enter_context(login.session(workshop, analyst_server()))
        with pytest.raises(Unavailable, match="busy"):
            run(workshop, "SELECT 1")
        assert run(other, "SELECT 1") == [(1,)]

    role, other_role = login.login_of(workshop.id).role, login.login_of(other.id).role
    with connection.cursor() as cursor:
        cursor.execute(f"DROP ROLE {role}")
    assert run(workshop, "SELECT technician FROM technicians") == [("Ana",)]

    with scope(workshop.id):
        Business.objects.filter(pk=workshop.id).delete()
        assert not Login.objects.exists()
    assert (has_role(role), has_role(other_role)) == (False, True)
