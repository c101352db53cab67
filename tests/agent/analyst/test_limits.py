"""The third guard alone: unchecked SQL, on a connection of the role that owns every table."""

import pytest

from agent.analyst.errors import Refused
from agent.analyst.guards.limits import Cap, fetch
from config.postgresql.direct import connect


@pytest.fixture
def unguarded(db):
    def run(sql, **options):
        with connect() as session, session.transaction(force_rollback=True):
            return fetch(session, sql, **options)

    return run


def refusal_of(run, sql):
    with pytest.raises(Refused) as raised:
        run(sql)
    return raised.value


def test_a_slow_query_is_stopped_even_if_it_lifts_the_timeout(unguarded, settings):
    settings.ANALYST_SECONDS = 0.2
    for sql in ("SELECT pg_sleep(60)", "SELECT set_config('statement_timeout', '0', false), pg_sleep(60)"):
        assert refusal_of(unguarded, sql).reason == "timeout"


def test_rows_are_capped_in_order_and_only_a_longer_result_is_called_truncated(unguarded):
    exact, longer = (unguarded(f"SELECT n, n FROM generate_series(1, {n}) n ORDER BY 1 DESC") for n in (50, 51))

    assert (len(exact.rows), exact.cut_by, exact.columns) == (50, None, ("n", "n"))
    assert ([row[0] for row in longer.rows], longer.cut_by) == (list(range(51, 1, -1)), Cap.ROWS)
    assert unguarded("SELECT generate_series(1, 1e15), '100%s'", rows=1).rows == ((1, "100%s"),)


def test_bytes_are_capped(unguarded):
    huge = unguarded("SELECT repeat('x', 5000000)")
    many = unguarded("SELECT repeat('é', 50000) FROM generate_series(1, 9)")

    assert (huge.rows, huge.cut_by) == ((), Cap.BYTES)
    assert (len(many.rows), many.cut_by) == (2, Cap.BYTES)


def test_no_text_gets_out_of_the_caps(unguarded):
    for sql in (
        "SELECT 1; SELECT pg_sleep(60)",
        "SELECT 1) AS a (c0)) AS capped) AS measured UNION SELECT false, 2 FROM (SELECT FROM (SELECT FROM (SELECT 1",
        "DO $$ BEGIN PERFORM pg_sleep(60); END $$",
        "WITH gone AS (DELETE FROM django_session RETURNING 1) SELECT * FROM gone",
    ):
        assert refusal_of(unguarded, sql).reason != "timeout"


def test_an_error_repeats_the_sql_but_never_a_value(unguarded):
    assert "nothing" in refusal_of(unguarded, "SELECT nothing").message
    assert refusal_of(unguarded, "SELECT app::int FROM django_migrations").message == (
        "The query failed as it ran (InvalidTextRepresentation)."
    )
