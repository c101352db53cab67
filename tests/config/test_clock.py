"""Beat through a broker's restart, and everything that keeps time through a clock that steps back."""

import time
from datetime import timedelta

import pytest
from celery import Celery
from django.conf import settings
from django.utils import timezone
from kombu.transport import memory

from agent.conversations.errors import ConversationBusy
from agent.conversations.starting import start_conversation
from agent.conversations.turns import take_turn
from agent.models import Conversation
from bookings.models import Job
from bookings.outbox import set_timer
from bookings.outbox.claims import LEASE, claim
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope
from config.clock import bring_jobs_back
from config.models import Heartbeat
from config.monitoring import heartbeats
from tests import cast

HOUR = timedelta(hours=1)


class Broker(memory.Transport):
    """As with RabbitMQ, a connection that a restart has cut stays dead."""

    is_up, starts, taken = True, 0, []

    class Channel(memory.Channel):
        def basic_publish(self, message, *args, **kwargs):
            if not Broker.is_up or self.connection.start != Broker.starts:
                raise ConnectionResetError
            Broker.taken.append(message["headers"])

    def establish_connection(self):
        if not Broker.is_up:
            raise ConnectionRefusedError
        self.start = Broker.starts
        return super().establish_connection()


@pytest.fixture
def sweeps_in_a_tick(monkeypatch):
    """Runs beat's scheduler, on the real schedule, five seconds later each time."""
    app = Celery(set_as_current=False, fixups=[])
    app.conf.update(
        broker_transport=f"{__name__}:Broker",
        task_publish_retry=settings.CELERY_TASK_PUBLISH_RETRY,
        beat_schedule=settings.CELERY_BEAT_SCHEDULE,
        beat_scheduler=settings.CELERY_BEAT_SCHEDULER,
    )
    beat = app.Beat()
    scheduler, now = beat.Service(app, scheduler_cls=beat.scheduler_cls).scheduler, [time.monotonic()]
    monkeypatch.setattr("config.beat.time", type("Time", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr(Broker, "is_up", True)

    def tick():
        now[0] += 5.01
        Broker.taken.clear()
        assert scheduler.tick() <= 5
        assert not any(headers["expires"] for headers in Broker.taken)
        return [headers["task"] for headers in Broker.taken].count("bookings.outbox.sweep")

    return tick


def test_beat_goes_on_after_the_broker_restarts(sweeps_in_a_tick):
    assert sweeps_in_a_tick() == 1
    Broker.starts += 1
    assert sweeps_in_a_tick() == 1
    Broker.is_up = False
    assert sweeps_in_a_tick() == 0
    Broker.is_up = True
    assert sweeps_in_a_tick() == 1


def test_beat_keeps_its_pace_when_the_clock_steps_back(clock, sweeps_in_a_tick):
    assert sweeps_in_a_tick() == 1
    clock.shift(-HOUR)
    assert [sweeps_in_a_tick(), sweeps_in_a_tick()] == [1, 1]


def test_queued_jobs_and_those_of_a_dead_worker_do_not_wait_for_the_clock_to_catch_up(workshop, clock):
    cast.book_at(workshop, "2027-03-01 10:00")
    assert claim(Job.Lane.QUICK, only="audit")
    owed, later = list(Job.objects.filter(timer_at=None).values_list("pk", flat=True)), timezone.now() + HOUR
    with scope(workshop.id):
        set_timer("retention", later)

    clock.shift(-HOUR)
    bring_jobs_back()
    clock.shift(LEASE)
    run_due_jobs()

    assert len(owed) > 1
    assert not Job.objects.filter(pk__in=owed).exists()
    assert Job.objects.get(subscriber="retention").due_at == later


def test_the_lease_of_a_dead_turn_ends_in_its_usual_time(workshop, clock, monkeypatch):
    monkeypatch.setattr("agent.conversations.turns.PATIENCE", timedelta(0))
    start_conversation(workshop)
    with scope(workshop.id):
        Conversation.objects.update(lease_ends_at=timezone.now() + timedelta(seconds=settings.AGENT_LEASE_SECONDS))
        conversation_id = Conversation.objects.get().public_id

    clock.shift(-HOUR)
    with pytest.raises(ConversationBusy):
        take_turn(workshop.id, conversation_id, text="hello")
    clock.shift(timedelta(seconds=settings.AGENT_LEASE_SECONDS))

    assert take_turn(workshop.id, conversation_id, text="hello").reply


def test_a_heartbeat_from_before_the_step_is_no_sign_of_life(db):
    Heartbeat.objects.create(process="beat", at=timezone.now() + HOUR)
    assert heartbeats.ages()["beat"] > 3000


@pytest.fixture
def workshop(db, clock):
    return cast.load(cast.workshop_data())
