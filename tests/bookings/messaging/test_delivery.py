import socket
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.mail.backends import locmem
from django.db import connection

from bookings.errors import Forbidden
from bookings.messaging.delivery import MOST_ATTEMPTS
from bookings.messaging.follow_up import not_reached, retry
from bookings.models import Job
from bookings.outbox.jobs import LEASE, run_due_jobs
from bookings.tenancy import scope
from tests.cast import ALICE, BRUNO, CUSTOMER, STAFF, book_at

from .steps import FRIDAY, THURSDAY, change_customers, messages, move

pytestmark = pytest.mark.usefixtures("clock")
SWEEP = timedelta(seconds=5)


def sweep_for(clock, duration):
    for _ in range(duration // SWEEP):
        clock.shift(SWEEP)
        run_due_jobs()


def test_each_recap_goes_out_once_within_two_minutes_of_the_mail_servers_return(clinic, smtp, clock):
    smtp.stop()
    book_at(clinic, THURSDAY)
    book_at(clinic, FRIDAY, contact=BRUNO)
    sweep_for(clock, timedelta(minutes=5))
    waiting = messages(clinic)
    assert [(message.status, message.sent_at) for message in waiting] == [("sending", None)] * 2

    smtp.start()
    sweep_for(clock, timedelta(minutes=2))
    assert [mail["Message-ID"][1:33] for mail in smtp.received] == [message.uid.hex for message in waiting]
    sweep_for(clock, timedelta(minutes=2))
    assert len(smtp.received) == 2


def test_a_server_that_hangs_costs_one_time_limit_and_not_one_a_message(clinic, smtp, settings):
    smtp.stop()
    settings.EMAIL_TIMEOUT = 0.1
    book_at(clinic, THURSDAY)
    book_at(clinic, FRIDAY, contact=BRUNO)
    with socket.create_server(("127.0.0.1", smtp.port)):
        run_due_jobs()

    first, second = (message.last_error for message in messages(clinic))
    assert "timed out" in first
    assert "not answering" in second


def test_a_job_delivered_twice_sends_once(clinic, smtp):
    book_at(clinic, THURSDAY)
    job = Job.objects.get(subscriber="messages")
    run_due_jobs()
    job.save()
    assert run_due_jobs() == 1

    assert len(smtp.received) == 1


class DyingBackend(locmem.EmailBackend):
    def send_messages(self, messages):
        assert not connection.in_atomic_block
        super().send_messages(messages)
        raise SystemExit


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_dies_in_mid_send_repeats_the_message_under_the_same_id(clinic, settings, clock, mailoutbox):
    usual, settings.EMAIL_BACKEND = settings.EMAIL_BACKEND, f"{__name__}.DyingBackend"
    book_at(clinic, THURSDAY)
    with pytest.raises(SystemExit):
        run_due_jobs()
    assert messages(clinic)[0].status == "sending"

    settings.EMAIL_BACKEND = usual
    clock.shift(LEASE)
    run_due_jobs()

    first, second = (mail.extra_headers["Message-ID"] for mail in mailoutbox)
    assert (first, messages(clinic)[0].status) == (second, "sent")


def test_a_refused_address_is_not_tried_again_but_a_greylisted_one_is(clinic, smtp, clock):
    smtp.replies = {ALICE.email: f"550 No such user {ALICE.email}", BRUNO.email: "451 Try later"}
    book_at(clinic, THURSDAY)
    book_at(clinic, FRIDAY, contact=BRUNO)
    run_due_jobs()
    smtp.replies = {}
    sweep_for(clock, timedelta(minutes=1))

    refused, greylisted = messages(clinic)
    assert (refused.status, refused.attempts, refused.causes["email"]) == ("not_reached", 1, "email_refused")
    assert refused.last_error == "550 No such user a•••@e•••.com"
    assert (greylisted.status, [mail["To"] for mail in smtp.received]) == ("sent", [BRUNO.email])


def test_a_message_that_gives_up_waits_for_the_office_to_retry_it(clinic, cleaners, smtp):
    smtp.stop()
    book_at(clinic, THURSDAY)
    Job.objects.filter(subscriber="messages").update(attempts=MOST_ATTEMPTS - 1)
    run_due_jobs()
    with scope(clinic.id):
        message = not_reached().get()
    assert message.causes == {"email": "gave_up"}

    smtp.start()
    with pytest.raises(Forbidden):
        retry(business_id=clinic.id, actor=CUSTOMER, message_id=message.pk)
    assert not retry(business_id=cleaners.id, actor=STAFF, message_id=message.pk)
    assert [retry(business_id=clinic.id, actor=STAFF, message_id=message.pk) for _ in range(2)] == [True, False]
    run_due_jobs()

    assert (len(smtp.received), messages(clinic)[0].status) == (1, "sent")


def test_a_retry_and_later_messages_go_to_the_address_that_the_office_corrected(clinic, smtp):
    booking = book_at(clinic, THURSDAY, contact=replace(ALICE, email=""))
    run_due_jobs()
    (message,) = messages(clinic)
    assert (message.status, message.causes) == ("not_reached", {"email": "no_email", "sms": "landline"})

    change_customers(clinic, email="alice.martin@example.com")
    retry(business_id=clinic.id, actor=STAFF, message_id=message.pk)
    run_due_jobs()
    move(clinic, booking, FRIDAY)
    run_due_jobs()

    assert [mail["To"] for mail in smtp.received] == ["alice.martin@example.com"] * 2


@pytest.mark.parametrize(
    ("enters_it", "actor", "reached"), [(STAFF, CUSTOMER, 0), (CUSTOMER, STAFF, 0), (STAFF, STAFF, 1)]
)
def test_an_address_that_is_only_on_the_record_needs_staffs_word_for_it_and_for_the_booking(
    clinic, smtp, enters_it, actor, reached
):
    book_at(clinic, THURSDAY, contact=replace(ALICE, email="first-comer@example.com"), actor=enters_it, notify=False)
    book_at(clinic, FRIDAY, contact=replace(ALICE, email=""), actor=actor)
    run_due_jobs()

    assert len(smtp.received) == reached


def test_a_recap_and_its_reminder_take_a_fixed_number_of_queries(clinic, django_assert_max_num_queries, mailoutbox):
    book_at(clinic, THURSDAY)
    # Twelve of them are savepoints and restored scopes, which only a test's own transaction needs.
    with django_assert_max_num_queries(33):
        run_due_jobs(only="messages")
    assert len(mailoutbox) == 1
