import pytest
import time_machine

from bookings.contacts import Contact
from tests import cast

from .world import PEOPLE, START, Shop


@pytest.fixture
def business_ids(db):
    """The business under test, and a neighbour at which the same people have booked."""
    with time_machine.travel(START, tick=False):
        neighbour = cast.workshop(slug="neighbour")
        for hour, person in enumerate(PEOPLE.values(), start=10):
            cast.book_at(neighbour, f"2027-03-30 {hour}:00", contact=Contact(**vars(person)), notify=False)
        return cast.load(Shop().as_file()).id, neighbour.id
