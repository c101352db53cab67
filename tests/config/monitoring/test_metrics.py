import json
import re
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver
from prometheus_client.parser import text_string_to_metric_families

from bookings.models import Job
from bookings.outbox.jobs import run_due_jobs
from bookings.validators import validate_slug
from tests import cast
from tests.config.monitoring.calling import get
from tests.outside import Postgres
from tests.server import wait_until

TOKEN = "only-for-these-tests"


def parsed(text):
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value for sample in samples}


def scrape(**headers):
    return parsed(get("/metrics", authorization=f"Bearer {TOKEN}", **headers).content.decode())


def scrape_server(server):
    request = urllib.request.Request(f"{server.url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as response:
        return parsed(response.read().decode())


@pytest.fixture
def metrics_on(settings, db, monkeypatch, tmp_path_factory):
    settings.METRICS_TOKEN = TOKEN
    # One for the whole process, and not one for the servers that later tests start.
    folder = tmp_path_factory.getbasetemp() / "metrics"
    folder.mkdir(exist_ok=True)
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", str(folder))


def test_there_are_no_metrics_until_a_token_is_set(db):
    assert get("/metrics", authorization="Bearer ").status_code == 404


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer é", f"Bearer {TOKEN}x", f"Basic {TOKEN}"])
def test_metrics_need_the_token(metrics_on, header):
    assert get("/metrics", authorization=header).status_code == 401


def test_probes_answer_at_a_machines_own_address_and_pages_do_not(metrics_on):
    assert scrape(host="web-2:8000")["creneau_database_up",] == 1
    assert [get(path, host="web-2:8000").status_code for path in ("/healthz", "/")] == [200, 400]


def test_job_lag_is_the_wait_of_the_oldest_due_job(metrics_on, clock, clinic):
    run_due_jobs()
    cast.book_at(clinic, "2027-03-04 14:00")
    clock.shift(timedelta(hours=1))
    waiting = scrape()
    assert 3600 <= waiting["creneau_job_lag_seconds", "audit"] < 3900
    assert waiting["creneau_jobs_due", "audit"] == Job.objects.filter(subscriber="audit").count() > 0
    run_due_jobs()
    # The reminder's timer is still there, and is not late.
    assert Job.objects.exists()
    assert {value for (name, *_), value in scrape().items() if name == "creneau_job_lag_seconds"} == {0}


def test_counting_a_request_costs_no_query(metrics_on, settings, clinic):
    counts = []
    for settings.METRICS_TOKEN in ("", "", TOKEN):
        with CaptureQueriesContext(connection) as queries:
            assert get("/api/v1/tilleuls/services").status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_strangers_cannot_add_series(metrics_on):
    get("/one/two/three.php")
    before = set(scrape())
    get("/four/five/six.php")
    assert {key for key in set(scrape()) - before if "/metrics" not in key} == set()


def test_no_business_can_take_a_routes_address():
    firsts = {re.match(r"[\w-]*", str(pattern.pattern))[0] for pattern in get_resolver().url_patterns} - {""}
    assert "metrics" in firsts
    for slug in firsts:
        with pytest.raises(ValidationError):
            validate_slug(slug)


@pytest.mark.system
def test_a_real_server_adds_up_its_processes_even_dead_ones_and_logs_json(server, tmp_path):
    server.environment |= {"CRENEAU_METRICS_TOKEN": TOKEN, "CRENEAU_LOG_LEVEL": "INFO", "TMPDIR": str(tmp_path)}
    server.migrated().start()
    home_page = ("creneau_requests_total", "GET", "/", "200")
    for total in (20, 40):
        with ThreadPoolExecutor(4) as threads:
            assert set(threads.map(server.status, ["/"] * 20)) == {200}
        assert scrape_server(server)[home_page] == total
        workers = wait_until(lambda: len(found := server.child("web").children()) == 2 and found)
        for worker in workers:
            worker.kill()
        wait_until(lambda: not any(worker.is_running() for worker in workers) and server.status() == 200)  # noqa: B023
    for process in ("worker", "beat"):
        wait_until(lambda: scrape_server(server).get(("creneau_heartbeat_age_seconds", process), 60) < 60)  # noqa: B023
    server.stop()
    records = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    assert len({record["request_id"] for record in records if record.get("route") == "/"}) == 40
    assert list(Path(tmp_path).glob("creneau-metrics-*")) == []


@pytest.mark.system
def test_metrics_say_that_the_database_is_down(server):
    with Postgres() as postgres:
        server.environment |= {"CRENEAU_METRICS_TOKEN": TOKEN, "DATABASE_URL": postgres.url}
        server.start()
        postgres.stop()
        assert scrape_server(server)["creneau_database_up",] == 0
