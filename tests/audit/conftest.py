import pytest

from audit.models import Entry
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope


@pytest.fixture
def trail():
    """Runs the audit's jobs, and gives a business's entries."""

    def entries(business, **filters):
        run_due_jobs(only="audit")
        with scope(business.id):
            return list(Entry.objects.filter(**filters).order_by("number"))

    return entries
