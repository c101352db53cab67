from functools import partial

import pytest

from agent.analyst import scratch
from agent.analyst.answers import Runner
from agent.analyst.guards import login
from agent.analyst.models import Login
from bookings.actions.cancel import cancel
from bookings.tenancy import scope
from tests import cast


@pytest.fixture
def visits(clinic, cleaners, clock):
    """Two of the clinic's bookings, the second one cancelled, and one of the cleaners'."""
    made = [cast.book_at(clinic, "2027-03-04 14:00"), cast.book_at(clinic, "2027-03-05 10:00", contact=cast.BRUNO)]
    cancel(business_id=clinic.id, actor=cast.STAFF, reference=made[1].reference)
    return [*made, cast.book_at(cleaners, "2027-03-04 10:00")]


@pytest.fixture
def in_one_transaction(visits, clinic, monkeypatch):
    """Spares a test the cost of committing, by reading the views as `creneau eval` does."""
    monkeypatch.setattr(login, "session", lambda catalogue, server: scratch.session(catalogue))
    with scope(clinic.id):
        Login.objects.create(role="creneau")
    return Runner(partial(scratch.session, clinic), rows=50)
