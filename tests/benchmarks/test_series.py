"""The longest series there is: every weekday, with no end, on a horizon of two years."""

import json
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

TARGET_SECONDS = 1.5
MOST_JOBS = 20
ROUTE = "/api/v1/workshop/series"


def _load():
    from tests import cast

    cast.workshop(technicians=("ana", "bea", "cleo"), policy={"horizon_days": 730})


def _next_job_id():
    """Once the worker has done what is due, so that a step is not timed against the last one's jobs."""
    from django.db import connection

    from bookings.models import Job

    deadline = time.monotonic() + 120
    while Job.objects.filter(event__isnull=False, gave_up_at=None).exists():
        assert time.monotonic() < deadline
        time.sleep(0.2)
    with connection.cursor() as cursor:
        cursor.execute("SELECT nextval(pg_get_serial_sequence('bookings_job', 'id'))")
        return cursor.fetchone()[0]


def _jobs_waiting_since(first_id):
    from bookings.models import Job

    return Job.objects.filter(pk__gt=first_id, event__isnull=False).count()


def test_a_series_of_540_visits_is_booked_moved_and_cancelled_in_under_a_second_and_a_half_each(installation):
    client, now = installation.client(), datetime.now(ZoneInfo("Europe/Paris"))
    monday = now + timedelta(days=14 - now.weekday())

    def start(hour):
        return monday.replace(hour=hour, minute=0, second=0, microsecond=0).isoformat()

    with installation.other_process() as process:
        process.submit(_load).result()

        def timed(name, path, body, token=""):
            before, began = process.submit(_next_job_id).result(), time.perf_counter()
            status, reply = client.send("POST", path, body, {"Authorization": f"Bearer {token}"} if token else {})
            seconds, jobs = time.perf_counter() - began, process.submit(_jobs_waiting_since, before).result()
            assert status in (200, 201), reply
            series = json.loads(reply)
            print(f"\n{name}: {len(series['bookings'])} visits in {seconds:.2f} s, {jobs} jobs queued")
            results.append((seconds, jobs))
            return series

        results = []
        order = {"service": "visit", "customer": {"name": "Alice Martin", "email": "alice@example.com"}}
        # A process's first request loads its modules.
        assert client.send("POST", ROUTE, {**order, "start": start(8), "recurrence": {"count": 2}})[0] == 201
        weekdays = {"weekdays": ["mon", "tue", "wed", "thu", "fri"]}
        series = timed("Booked", ROUTE, {**order, "start": start(10), "recurrence": weekdays})
        own, token = f"{ROUTE}/{series['reference']}", series["token"]
        timed("Moved", f"{own}/reschedule", {"booking": series["bookings"][0]["reference"], "start": start(14)}, token)
        timed("Corrected", f"{own}/amend", {"notes": "Second floor"}, token)
        timed("Cancelled", f"{own}/cancel", {}, token)

    assert len(series["bookings"]) >= 540
    assert max(seconds for seconds, _jobs in results) < TARGET_SECONDS
    assert max(jobs for _seconds, jobs in results) <= MOST_JOBS
