"""A worker's threads, shared between businesses."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from bookings.actors import OPERATOR
from bookings.models import Business, Job
from bookings.outbox import Subscriber, set_timer
from bookings.outbox.claims import LEASE, claim, queue_due_jobs
from bookings.outbox.jobs import run_due_jobs
from bookings.outbox.lanes import SLOW_THREADS, Lanes
from bookings.outbox.subscribers import SUBSCRIBERS
from bookings.tenancy import scope
from bookings.webhooks import delivery
from bookings.webhooks.endpoints import add_webhook
from tests import cast
from tests.server import PATIENCE, wait_until
from tests.web_server import Answer, allowed_server

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("clock")]


class Worker:
    """Its "probe" jobs end at once. Its "quick" and "slow" ones hang until the test is over."""

    def __init__(self):
        self.lanes, self.pool = Lanes(), ThreadPoolExecutor(4)
        self.done, self.hanging, self.may_end = [], [], threading.Event()
        self.subscribers = [
            Subscriber(name="probe", handle=lambda work: self.done.append(work.business_id)),
            Subscriber(name="slow probe", handle=lambda work: self.done.append(work.business_id), slow=True),
            Subscriber(name="quick", handle=self._hang),
            Subscriber(name="slow", handle=self._hang, slow=True),
        ]

    def sweep(self):
        def on_its_own_connection():
            try:
                self.lanes.sweep(PATIENCE)
            finally:
                connection.close()

        return self.pool.submit(on_its_own_connection)

    def _hang(self, work):
        self.hanging.append(work.business_id)
        self.may_end.wait(PATIENCE)


@pytest.fixture
def worker(businesses, monkeypatch):
    Job.objects.all().delete()
    worker = Worker()
    for subscriber in worker.subscribers:
        monkeypatch.setitem(SUBSCRIBERS, subscriber.name, subscriber)
    yield worker
    worker.lanes.stop()
    worker.may_end.set()
    worker.pool.shutdown()
    worker.lanes.join()


def owe(business, subscriber, count=1):
    with scope(business.id):
        for number in range(count):
            set_timer(subscriber, timezone.now(), number)


@pytest.mark.parametrize("order", [1, -1])
def test_businesses_take_turns_whatever_one_of_them_is_owed(worker, clinic, cleaners, order):
    bursting, other = [clinic, cleaners][::order]
    owe(bursting, "probe", 40)
    owe(other, "probe", 3)

    worker.sweep().result()

    assert (worker.done[:6].count(other.id), len(worker.done)) == (3, 43)


def test_one_business_s_hanging_jobs_take_only_its_share_of_either_lane(worker, clinic, cleaners):
    owe(clinic, "quick", 10)
    owe(clinic, "slow", 20)
    sweeps = [worker.sweep() for _ in range(4)]
    wait_until(lambda: len(worker.hanging) == 2 + 4 and sum(sweep.done() for sweep in sweeps) == 2)

    owe(cleaners, "probe")
    owe(cleaners, "slow probe")
    worker.sweep()

    wait_until(lambda: worker.done == [cleaners.id] * 2)
    assert len(worker.hanging) == 2 + 4


def test_slow_jobs_of_many_businesses_leave_the_quick_ones_their_threads(worker, clinic, cleaners):
    for business in (clinic, cleaners, cast.workshop(slug="third"), cast.workshop(slug="fourth")):
        owe(business, "slow", 5)
    worker.sweep().result()
    wait_until(lambda: len(worker.hanging) == SLOW_THREADS)

    owe(clinic, "probe")
    worker.sweep().result()

    assert (worker.done, len(worker.hanging)) == ([clinic.id], SLOW_THREADS)


def test_a_recap_leaves_while_others_webhooks_hang(worker, clinic, cleaners, settings, monkeypatch, mailoutbox):
    monkeypatch.setattr(delivery, "SECONDS", PATIENCE)
    with allowed_server(settings) as endpoint:
        endpoint.answer = Answer(trickle=True)
        for _ in range(10):
            add_webhook(business_id=cleaners.id, actor=OPERATOR, url=endpoint.url, kinds=["booking.created"])
        cast.book_at(cleaners, "2027-03-04 14:00", contact=cast.BRUNO)
        worker.sweep().result()
        wait_until(lambda: len(endpoint.requests) == 4)

        cast.book_at(clinic, "2027-03-04 14:00")
        worker.sweep().result()

        assert [cast.ALICE.email] in [message.to for message in mailoutbox]
        assert len(endpoint.requests) == 4
        worker.lanes.stop()


def test_a_job_that_outlasts_its_lease_stays_with_its_living_worker(worker, clinic, clock):
    owe(clinic, "slow")
    worker.sweep().result()
    wait_until(lambda: worker.hanging)

    for _ in range(2):
        first_end = Job.objects.get().due_at
        clock.move_to(first_end - LEASE / 2)
        wait_until(lambda: Job.objects.get().due_at > first_end)  # noqa: B023
    assert (run_due_jobs(), Job.objects.get().attempts) == (0, 1)


def test_a_stopping_worker_finishes_the_jobs_in_hand_and_begins_no_other(worker, clinic):
    owe(clinic, "quick", 3)
    sweep = worker.sweep()
    wait_until(lambda: worker.hanging)

    worker.lanes.stop()
    worker.may_end.set()
    sweep.result()

    assert list(Job.objects.values_list("attempts", flat=True)) == [0, 0]


def rows_read_by(call):
    """In the table of jobs and in its indexes."""
    query = """
        SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE oid = 'bookings_job'::regclass
            OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = 'bookings_job'::regclass)
    """
    with transaction.atomic(), connection.cursor() as cursor:
        before = cursor.execute(query).fetchone()[0]
        result = call()
        return result, cursor.execute(query).fetchone()[0] - before


@pytest.mark.parametrize("analysed", ["before", "after"])
def test_a_sweep_reads_a_few_rows_however_many_timers_wait_and_jobs_queue(worker, analysed):
    def add(business, subscriber, lane, count, days=0):
        job = {"subscriber": subscriber, "lane": lane, "business_id": business.id}
        due = timezone.now() + timedelta(days=days)
        Job.objects.bulk_create(Job(**job, due_at=due - timedelta(seconds=number)) for number in range(count))

    def analyse(when):
        if when == analysed:
            connection.cursor().execute("ANALYZE bookings_job")

    first, second = Business.objects.order_by("id")
    add(first, "probe", "", 3000, days=1)
    analyse("before")
    add(first, "probe", "quick", 1000)
    add(second, "slow probe", "slow", 1000)
    add(second, "probe", "quick", 1)
    analyse("after")

    queued, idle = rows_read_by(queue_due_jobs)
    in_turn, plain = rows_read_by(lambda: claim(Job.Lane.QUICK, after=second.id))
    past_the_burst, skipping = rows_read_by(lambda: claim(Job.Lane.QUICK, skipping=[first.id]))

    assert (queued, in_turn.business_id, past_the_burst.business_id) == (0, first.id, second.id)
    assert plain > 0
    assert max(idle, plain, skipping) < 20
