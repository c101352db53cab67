from contextlib import contextmanager

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from audit.chain import chain_head, digest
from audit.models import Entry
from bookings.actors import WORKER
from bookings.models import Event
from bookings.outbox import emit
from bookings.tenancy import scope


@pytest.fixture(autouse=True)
def head(clinic, trail):
    with scope(clinic.id):
        for number in range(3):
            emit("thing.counted", number, WORKER, ratio=1 / 3, large=1e22, text="é")
    trail(clinic)
    return chain_head(clinic.id)


@contextmanager
def tampering(business):
    """What the owner of the tables can do."""
    with scope(business.id), connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; ALTER TABLE audit_entry DISABLE TRIGGER entry_append_only")
        yield


def faults(capsys, *arguments):
    with pytest.raises(CommandError, match=r"tampered with: tilleuls\."):
        call_command("audit", "verify", *arguments)
    return capsys.readouterr().out


def test_an_intact_trail_passes_and_contains_its_earlier_head(clinic, head, capsys):
    with scope(clinic.id):
        emit("thing.counted", 9, WORKER)
    call_command("audit", "verify", "tilleuls", f"--head={head}")

    assert capsys.readouterr().out == f"tilleuls: Intact. Head: 5:{chain_head(clinic.id).hash}\n"


@pytest.mark.parametrize(
    "change", [{"data": {}}, {"actor_name": "Eve"}, {"customer_id": 7}, {"at": "2020-01-01T00:00Z"}]
)
def test_an_altered_entry_is_named(clinic, capsys, change):
    with tampering(clinic):
        Entry.objects.filter(number=2).update(**change)

    report = faults(capsys)
    assert "tilleuls: Entry 2 has been altered." in report
    assert "brightside: Intact" in report


def test_an_entry_altered_with_its_hash_breaks_the_next_link(clinic, capsys):
    with tampering(clinic):
        entry = Entry.objects.get(number=2)
        entry.channel = "api"
        entry.hash = digest(entry)
        entry.save()

    assert "Entry 3 does not follow" in faults(capsys)


@pytest.mark.parametrize(
    ("number", "fault"), [(1, "missing between 0 and 2"), (3, "missing between 2 and 4"), (4, "no entry, and none")]
)
def test_a_removed_entry_is_noticed(clinic, capsys, number, fault):
    with tampering(clinic):
        Entry.objects.filter(number=number).delete()

    assert fault in faults(capsys)


def test_a_tail_cut_off_with_its_events_shows_against_a_known_head(clinic, head, capsys):
    with tampering(clinic):
        last = Entry.objects.get(number=4)
        Event.objects.filter(pk=last.event_id).delete()
        last.delete()
    call_command("audit", "verify")

    assert "cut or rewritten" in faults(capsys, "tilleuls", f"--head={head}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["tilleuls", "--head=4"], "NUMBER:HASH"), (["--head=4:ab"], "its slug"), (["nowhere"], "no business")],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("audit", "verify", *arguments)
