from datetime import timedelta

import pytest
from django.utils import timezone

from bookings.actors import OPERATOR
from bookings.models import Event, Job
from bookings.outbox import Subscriber, emit, set_timer
from bookings.outbox.jobs import LEASE, run_due_jobs
from bookings.outbox.subscribers import SUBSCRIBERS
from bookings.tenancy import in_scope, scope


@pytest.fixture
def listen(monkeypatch, clock):
    def listen(handle, **options):
        subscriber = Subscriber(name="probe", handle=handle, wants=lambda event: event.kind == "probe.ping", **options)
        monkeypatch.setitem(SUBSCRIBERS, "probe", subscriber)

    return listen


def ping(business):
    with scope(business.id):
        emit("probe.ping", 7, OPERATOR)


def run():
    return run_due_jobs(only="probe")


def fail(work):
    raise ConnectionError("alice@example.com refused")


def test_a_job_runs_once_outside_any_scope(listen, clinic):
    seen = []
    listen(lambda work: seen.append((work.business_id, work.event.kind, work.subject_id, in_scope())))
    ping(clinic)
    assert (run(), run()) == (1, 0)
    assert seen == [(clinic.id, "probe.ping", 7, False)]


def test_a_change_that_rolls_back_leaves_no_event_and_no_job(listen, clinic):
    listen(fail)
    with pytest.raises(ConnectionError), scope(clinic.id):
        fail(emit("probe.ping", 7, OPERATOR))
    assert run() == 0
    with scope(clinic.id):
        assert not Event.objects.filter(kind="probe.ping").exists()


def test_a_failing_job_backs_off_and_then_gives_up_aloud(listen, clinic, clock):
    given_up = []
    listen(fail, most_attempts=6, on_giving_up=given_up.append)
    ping(clinic)
    waits = []
    while run():
        job = Job.objects.get(subscriber="probe")
        waits.append(round((job.due_at - timezone.now()).total_seconds()))
        clock.move_to(job.due_at + timedelta(milliseconds=1))
    assert waits[:5] == [5, 10, 20, 40, 60]
    assert [work.attempt for work in given_up] == [6]
    assert (job.last_error, bool(job.gave_up_at)) == ("ConnectionError", True)


def test_the_job_of_a_dead_worker_falls_due_when_its_lease_ends(listen, clinic, clock):
    def die(work):
        raise SystemExit

    listen(die)
    ping(clinic)
    with pytest.raises(SystemExit):
        run()
    listen(lambda work: None)
    assert run() == 0
    clock.shift(LEASE)
    assert run() == 1


def test_a_timer_set_twice_fires_once_at_its_time(listen, clinic, clock):
    listen(lambda work: None)
    due = timezone.now() + timedelta(hours=1)
    with scope(clinic.id):
        set_timer("probe", due)
        set_timer("probe", due)
    assert run() == 0
    clock.shift(timedelta(hours=1))
    assert run() == 1
