import pytest

from bookings.models import Event, Job
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope


@pytest.fixture(autouse=True)
def _stage(clock, businesses):
    """Every test here runs at `cast.NOW`, with other businesses present."""


@pytest.fixture
def events():
    def of_kind(business, kind):
        with scope(business.id):
            return list(Event.objects.filter(kind__startswith=kind).order_by("id"))

    return of_kind


@pytest.fixture
def run_jobs():
    """Runs the calendar's own jobs until they have nothing more to say to each other."""

    def run():
        while sum(run_due_jobs(only=name) for name in ("hold_expiry", "waitlist", "series_extension")):
            pass
        assert not Job.objects.exclude(last_error="").exists()

    return run
