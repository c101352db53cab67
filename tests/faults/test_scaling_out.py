"""Two web servers, two workers and beat, on Debian's PostgreSQL 15, Redis and PgBouncer."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.outside import PgBouncer, Postgres, Redis
from tests.server import wait_until

from .fleet import Machine
from .promise import check_promise
from .traffic import SLUGS, Customer, Traffic, open_businesses, send

pytestmark = pytest.mark.system

PATHS = ("/healthz", f"/api/v1/{SLUGS[0]}/services", f"/{SLUGS[0]}/", "/admin/")


def statuses_of_a_crowd(port):
    """More requests than a server has threads or connections."""
    signed_in = {"Cookie": f"sessionid={'a' * 32}"}
    with ThreadPoolExecutor(80) as crowd:
        return set(crowd.map(lambda path: (path, send(port, "GET", path, headers=signed_in)[0]), PATHS * 20))


@pytest.mark.parametrize(
    ("pooled", "with_redis"),
    [(False, True), (True, True), (True, False)],
    ids=["redis", "pgbouncer and redis", "pgbouncer and the queue in the database"],
)
def test_a_fleet_shares_the_work_and_outlives_its_parts(tmp_path, pooled, with_redis):
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres())
        environment = {"DATABASE_URL": (stack.enter_context(PgBouncer(postgres)) if pooled else postgres).url}
        if redis := with_redis and stack.enter_context(Redis()):
            environment["CELERY_BROKER_URL"] = redis.url

        def machine(name, *command):
            return stack.enter_context(Machine(tmp_path / name, *command, **environment))

        webs = [machine(f"web{number}", "web", "--workers", "1") for number in (1, 2)]
        workers, beat = [machine(f"worker{number}", "worker") for number in (1, 2)], machine("beat", "beat")
        open_businesses(beat)
        for each in (*webs, *workers, beat):
            each.launch()
        ports = [web.serving().port for web in webs]

        alternating = Customer(ports)
        first = alternating.chat_to_the_read_back().confirm()
        assert not alternating.failures

        paused = Customer(ports).chat_to_the_read_back()
        with Traffic(*ports) as traffic:
            traffic.flows()
            wait_until(lambda: all(worker.mail() for worker in workers))
            assert not traffic.failures

            if redis:
                with redis.connect() as client:
                    client.flushall()
                traffic.flows()
                redis.kill()
                traffic.flows()
                redis.start()
                assert not traffic.failures

            postgres.kill()
            assert statuses_of_a_crowd(ports[0]) == {(path, 503) for path in PATHS}
            postgres.start()
            traffic.flows()

            assert all(each.is_running() for each in (*webs, *workers, beat))
            webs[0].kill()
            workers[0].kill()
            traffic.flows()
        acknowledged = traffic.acknowledged | {first: alternating.email, paused.confirm(): paused.email}

        with postgres.connect("postgres") as database:
            check_promise(database, lambda: [*workers[0].mail(), *workers[1].mail()], acknowledged)
            # With no customer left to nudge it, only beat can bring the worker to a timer.
            timer = "INSERT INTO bookings_job (business_id, subscriber, due_at, attempts, last_error)"
            timer += " SELECT min(id), 'hold_expiry', now() + '2 s', 0, '' FROM bookings_business RETURNING id"
            job = database.execute(timer).fetchone()
            wait_until(lambda: not database.execute("SELECT 1 FROM bookings_job WHERE id = %s", job).fetchone())
        assert "Intact" in beat.run("audit", "verify").stdout
