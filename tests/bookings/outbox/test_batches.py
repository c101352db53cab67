from contextlib import suppress

import pytest

from bookings.actors import OPERATOR
from bookings.models import Event, Job
from bookings.outbox import Subscriber, batched_events, emit
from bookings.outbox.jobs import run_due_jobs
from bookings.outbox.owed import is_owed, owed_event_ids
from bookings.outbox.subscribers import SUBSCRIBERS
from bookings.tenancy import scope


@pytest.fixture
def heard(monkeypatch, clock, clinic):
    run_due_jobs()
    heard = {"together": [], "apart": []}
    for name, jobs in heard.items():
        subscriber = Subscriber(
            name=name,
            handle=lambda work, jobs=jobs: jobs.append([event.subject_id for event in work.events]),
            wants=lambda event: event.kind == "probe.ping",
            takes_batches=name == "together",
        )
        monkeypatch.setitem(SUBSCRIBERS, name, subscriber)
    return heard


def ping(*numbers):
    for number in numbers:
        emit("probe.ping", number, OPERATOR)


def test_a_batch_takes_two_statements_and_few_jobs_in_the_slow_lane(heard, clinic, django_assert_num_queries):
    with scope(clinic.id), django_assert_num_queries(2), batched_events():
        ping(*range(450))
    assert list(Job.objects.filter(subscriber="together").values_list("lane", flat=True)) == ["slow"] * 3
    with scope(clinic.id):
        owed = Event.objects.filter(is_owed(clinic.id, "together")).order_by("id").values_list("id", flat=True)
        assert (len(owed), list(owed)) == (450, owed_event_ids(clinic.id, "together"))
    run_due_jobs(only="together")
    assert [number for job in heard["together"] for number in job] == list(range(450))


def test_a_block_that_fails_emits_nothing_and_leaves_the_rest_of_the_batch(heard, clinic):
    with scope(clinic.id), batched_events():
        ping(1)
        with suppress(ZeroDivisionError), batched_events():
            ping(2)
            ping(1 // 0)
        with batched_events():
            ping(3)
    run_due_jobs()
    assert heard == {"together": [[1, 3]], "apart": [[1], [3]]}
