"""The first guard, with no database behind it."""

import re

import pytest

from agent.analyst.errors import Refused
from agent.analyst.guards.statement import check

REFUSED = {
    "not_a_select": [
        *("", "-- nothing", "DELETE FROM bookings", "UPDATE bookings SET price = 0", "DROP VIEW bookings"),
        *("SET ROLE creneau", "RESET ALL", "SHOW ALL", "EXPLAIN ANALYZE SELECT 1", "DO $$ BEGIN END $$", "COMMIT"),
        *("SELECT 1; SELECT 2", "SELECT 1; DELETE FROM bookings", "COPY bookings TO STDOUT"),
    ],
    "not_allowed": [
        "SELECT set_config('creneau.business_id', '2', false)",
        "SELECT pg_catalog.set_config('role', 'creneau', false)",
        "SELECT * FROM set_config('role', 'creneau', false)",
        "SELECT reference FROM bookings, LATERAL pg_sleep(1)",
        "SELECT current_setting('creneau.business_id')",
        "WITH gone AS (DELETE FROM bookings RETURNING *) SELECT * FROM gone",
        "WITH made AS (INSERT INTO bookings DEFAULT VALUES RETURNING *) SELECT * FROM made",
        "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n) SELECT * FROM n",
        *("SELECT pg_sleep(10)", 'SELECT "pg_sleep"(10)', "SELECT (10).pg_sleep", "SELECT 1 ORDER BY pg_sleep(1)"),
        *("SELECT repeat('x', 1000000000)", "SELECT lpad('', 1000000000)", "SELECT ''::char(10000000)"),
        *("SELECT * FROM bookings FOR UPDATE", "SELECT * FROM (SELECT * FROM bookings FOR KEY SHARE) b"),
        *("SELECT 10::regrole", "SELECT 'auth_user'::regclass", "SELECT CAST(1 AS regproc)", "SELECT 1::oid"),
        *("SELECT NULL::bookings_customer", "SELECT 1::regtype", "SELECT * INTO copy FROM bookings"),
        *("SELECT query_to_xml('SELECT 1', true, true, '')", "SELECT version()", "SELECT current_user"),
        *("SELECT pg_advisory_lock(1)", "SELECT $1", r"SELECT E'\''", "SELECT $$x$$"),
    ],
    "unknown_view": [
        *("SELECT * FROM bookings_customer", "SELECT * FROM public.bookings", "SELECT * FROM pg_roles"),
        *("SELECT * FROM pg_catalog.pg_class", "SELECT * FROM information_schema.tables", 'SELECT * FROM "Bookings"'),
        "SELECT (SELECT count(*) FROM auth_user) FROM bookings",
        "SELECT 1 UNION SELECT 1 FROM analyst_login",
        "WITH pg_roles AS (SELECT * FROM pg_roles) SELECT * FROM pg_roles",
        "WITH a AS (SELECT * FROM pg_roles), pg_roles AS (SELECT 1) SELECT * FROM a",
        "SELECT * FROM pg_roles, (WITH pg_roles AS (SELECT 1) SELECT * FROM pg_roles) own",
        "WITH pg_roles AS (SELECT 1) SELECT * FROM pg_catalog.pg_roles",
    ],
    "unknown_column": [
        *("SELECT contact_phone FROM bookings", "SELECT user", "SELECT b.pg_column_size FROM bookings b"),
        "SELECT g.pg_sleep, 1 AS pg_sleep FROM generate_series(9, 9) g",
        "SELECT g.pg_sleep, 1 AS pg_sleep FROM bookings, LATERAL generate_series(9, 9) g",
        "SELECT generate_series.pg_sleep, 1 AS pg_sleep FROM generate_series(9, 9)",
    ],
    "syntax": [
        "SELECT FROM WHERE (",
        "SELECT 'open",
        "SELECT '\x00'",
        "SELECT '\ud800'",
        "SELECT " + "(" * 3000 + "1" + ")" * 3000,
    ],
    "too_long": ["SELECT " + "1, " * 4000 + "1"],
}


def reason_for(sql):
    try:
        check(sql)
    except Refused as refusal:
        return refusal.reason
    return "accepted"


@pytest.mark.parametrize("reason", REFUSED)
def test_what_is_not_one_plain_select_on_the_views_is_refused(reason):
    assert {sql: found for sql in REFUSED[reason] if (found := reason_for(sql)) != reason} == {}


def test_quoted_text_never_becomes_code_when_it_is_written_back():
    for sql in (
        "SELECT INTERVAL '1'' || pg_sleep(1) || ''' DAY",
        "SELECT extract('year FROM now()), pg_sleep(1), extract(year' FROM day) FROM bookings",
        "SELECT date_trunc('day'', now()), pg_sleep(1), date_trunc(''day', day) FROM bookings",
    ):
        written = check(sql).sql if reason_for(sql) == "accepted" else ""
        assert "PG_SLEEP" not in re.sub(r"'[^']*'", "", written).upper(), sql


def test_comments_never_reach_the_database():
    assert check("SELECT 1 /* a /* nested */ one */ -- ; DROP VIEW bookings").sql.split() == ["SELECT", "1"]


def test_everyday_sql_means_the_same_once_checked(in_one_transaction, visits):
    expected = {
        "select COUNT(*) from Analyst.Bookings;": 2,
        "SELECT count(*) FILTER (WHERE status = 'cancelled') * 100 / count(*) FROM bookings": 50,
        "SELECT to_char(min(local_start), 'YYYY-MM-DD HH24:MI') FROM bookings": "2027-03-04 14:00",
        "SELECT extract(hour FROM min(start_at) AT TIME ZONE 'UTC')::int FROM bookings": 13,
        "SELECT count(*) FROM bookings WHERE day < DATE '2027-03-01' + INTERVAL '4 days'": 1,
        "SELECT count(*) FROM bookings WHERE start_at > now() - interval '900 years' AND current_date IS NOT NULL": 2,
        "SELECT string_agg(DISTINCT status, ', ' ORDER BY status) FROM bookings": "cancelled, confirmed",
        "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY weekday) FROM bookings": 4.5,
        "WITH a AS (SELECT day FROM bookings), b AS (SELECT day - lag(day) OVER (ORDER BY day) AS gap FROM a) "
        "SELECT max(gap) FROM b": 1,
        "SELECT count(*) FROM generate_series(1, 7) AS d(n) LEFT JOIN bookings b ON b.weekday = d.n "
        "WHERE b.reference IS NULL": 5,
        "SELECT count(*) FROM bookings JOIN services USING (service_key) WHERE services.service ILIKE 'osteo%'": 2,
        "SELECT date_part('month', make_date(2027, 3, 1))::int": 3,
        "SELECT count(*) FROM bookings WHERE status = ANY (ARRAY['cancelled']) AND status NOT LIKE 'x%'": 1,
        "SELECT round(avg(minutes)::numeric(6, 2), 1)::text || ' min' FROM bookings": "45.0 min",
    }

    assert {sql: in_one_transaction.run(sql, "typed").table.rows[0][0] for sql in expected} == expected
