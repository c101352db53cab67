from io import StringIO

from django.core.management import call_command

from .conftest import stored


def test_buttons_are_numbered_and_a_number_presses_one(clinic, clock, monkeypatch):
    request = "osteopathy on Thursday at 3pm, my name is Ada King, 01 99 00 33 33, ada@example.com"
    monkeypatch.setattr("sys.stdin", StringIO(f"{request}\n1\n1\n"))

    call_command("chat", "tilleuls", "--language", "en", stdout=(printed := StringIO()))

    assert "1. Yes, book it\n2. Change something" in printed.getvalue()
    assert [booking.contact_name for booking in stored(clinic)] == ["Ada King"]
