"""What must be true after any fault."""

from collections import Counter, defaultdict

from tests.server import wait_until

_OWED = "SELECT count(*) FROM bookings_job WHERE event_id IS NOT NULL"
_OVERLAPS = """
    SELECT one.id, other.id FROM bookings_booking one JOIN bookings_booking other USING (technician_id)
    WHERE one.id < other.id AND one.start_at < other.end_at AND other.start_at < one.end_at
"""
_BOOKINGS = """
    SELECT reference, contact_email,
        (SELECT count(*) FROM audit_entry WHERE booking_id = booking.id AND kind = 'booking.created')
    FROM bookings_booking booking WHERE contact_email = ANY(%s)
"""


def check_promise(database, mail, acknowledged):
    """`database` sees every business, `mail()` lists what was sent, and `acknowledged` maps references to e-mails."""
    wait_until(lambda: database.execute(_OWED).fetchone() == (0,))

    bookings = database.execute(_BOOKINGS, [list(acknowledged.values())]).fetchall()
    assert {reference: email for reference, email, _ in bookings} == acknowledged, "lost, or made twice by a retry"
    assert database.execute(_OVERLAPS).fetchall() == []
    assert Counter(entries for _, _, entries in bookings) == {1: len(acknowledged)}

    # A worker that dies in mid-send repeats the message, under the same id.
    received = defaultdict(dict)
    for message in mail():
        received[message["To"]][message["Message-ID"]] = message.get_body(["plain"]).get_content()
    for reference, email in acknowledged.items():
        assert [reference in text for text in received[email].values()] == [True], f"the recaps of {reference}"
