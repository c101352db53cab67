import hashlib
import json
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import pytest
from django.db import IntegrityError, connection

from audit.chain import verify
from audit.export import json_lines
from audit.models import Entry
from audit.writing import AUDIT, write_due_entries
from bookings.actors import WORKER
from bookings.models import Business, Event, Job
from bookings.orders import Override
from bookings.outbox import emit
from bookings.outbox.jobs import LEASE, run_due_jobs
from bookings.outbox.subscribers import SUBSCRIBERS
from bookings.tenancy import scope
from tests.cast import STAFF, book_at

pytestmark = pytest.mark.usefixtures("clock")
THURSDAY = "2027-03-04 14:00"


def event_ids(business):
    with scope(business.id):
        return list(Event.objects.order_by("id").values_list("id", flat=True))


def test_an_entry_says_who_did_what_and_each_business_has_its_own_chain(clinic, cleaners, trail):
    booking = book_at(clinic, THURSDAY)

    created, booked = trail(clinic)
    assert (booked.kind, booked.actor_kind, booked.channel) == ("booking.created", "customer", "api")
    assert (booked.booking_id, booked.customer_id) == (booking.id, booking.contact.customer_id)
    assert (booked.number, booked.previous_hash) == (2, created.hash)
    assert [(entry.number, entry.kind) for entry in trail(cleaners)] == [(1, "business.created")]


def test_a_worker_killed_between_the_entry_and_the_end_of_its_job_writes_it_once(clinic, trail, clock, monkeypatch):
    def write_and_die(work):
        AUDIT.handle(work)
        raise SystemExit

    trail(clinic)
    book_at(clinic, THURSDAY)
    with monkeypatch.context() as patch:
        patch.setitem(SUBSCRIBERS, "audit", replace(AUDIT, handle=write_and_die))
        with pytest.raises(SystemExit):
            run_due_jobs(only="audit")
    clock.shift(LEASE)

    assert run_due_jobs(only="audit") == 1
    assert [entry.event_id for entry in trail(clinic)] == event_ids(clinic)


@pytest.mark.django_db(transaction=True)
def test_workers_and_exports_side_by_side_write_each_event_once(clinic, trail, caplog):
    with scope(clinic.id):
        for number in range(40):
            emit("thing.counted", number, WORKER)

    def work(number):
        try:
            run_due_jobs(only="audit") if number % 3 else write_due_entries(clinic.id)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(1, 7)))

    assert (caplog.records, Job.objects.filter(subscriber="audit").count()) == ([], 0)
    assert sorted(entry.event_id for entry in trail(clinic)) == event_ids(clinic)
    assert verify(clinic.id).faults == ()


@pytest.mark.parametrize(
    "statement", ["UPDATE audit_entry SET channel = 'api'", "DELETE FROM audit_entry", "TRUNCATE audit_entry"]
)
def test_postgresql_refuses_to_change_the_trail(clinic, trail, statement):
    trail(clinic)
    with pytest.raises(IntegrityError, match="append-only"), scope(clinic.id), connection.cursor() as cursor:
        cursor.execute(statement)


@pytest.mark.django_db(transaction=True)
def test_a_whole_business_can_be_deleted_with_its_trail_and_its_messages(clinic, cleaners, trail):
    book_at(clinic, THURSDAY)
    run_due_jobs()

    with scope(clinic.id):
        Business.objects.filter(pk=clinic.id).delete()

    with scope(clinic.id):
        assert not Entry.objects.exists()
    assert len(trail(cleaners)) == 1


def test_an_export_holds_the_entries_still_due_and_can_be_checked_alone(clinic, cleaners):
    override = Override(reason="Fidèle\u2028cliente", price=Decimal(10))
    book_at(clinic, THURSDAY, actor=STAFF, override=override)

    lines = [json.loads(line) for line in "".join(json_lines(clinic.id)).splitlines()]

    assert [line["kind"] for line in lines] == ["business.created", "booking.created"]
    previous = "0" * 64
    for line in lines:
        claimed = line.pop("hash")
        assert line["previous_hash"] == previous
        previous = hashlib.sha256(json.dumps(line, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
        assert previous == claimed


def test_planted_contacts_reach_neither_the_trail_nor_the_logs(clinic, monkeypatch, capsys):
    reason = "Rappeler au 06 12 34 56 78 ou planted@example.com"
    book_at(clinic, THURSDAY, actor=STAFF, override=Override(reason=reason, price=Decimal(10)))

    def fail(work):
        raise ValueError("+33612345678 planted@example.com")

    monkeypatch.setitem(SUBSCRIBERS, "messages", replace(SUBSCRIBERS["messages"], handle=fail))
    (console,) = (handler for handler in logging.getLogger().handlers if handler.name == "console")
    monkeypatch.setattr(console, "stream", sys.stderr)
    run_due_jobs()

    logs, exported = capsys.readouterr().err, "".join(json_lines(clinic.id))
    assert "ValueError: 06 •• •• •• 78 p•••@e•••.com" in logs
    assert ("Rappeler" in exported, '"override"' in exported) == (False, True)
    for secret in ("12345678", "12 34 56", "planted@", "alice@", "199001111", "Alice"):
        assert secret not in logs + exported
