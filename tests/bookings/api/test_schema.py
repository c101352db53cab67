import io
import os
import re

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from agent.analyst import scratch
from agent.analyst.guards import login
from agent.analyst.models import Login
from bookings.tenancy import scope

from .calling import ALICE, ok
from .documented import openapi
from .routes import business_routes, furnish

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]
EXAMPLES_A_MODE = int(os.environ.get("FUZZ_EXAMPLES", "4"))
PLAIN_HEADERS = {"Accept-Encoding": "identity", "Hold-Token": "", "Verification-Token": ""}


def test_the_schema_is_valid_and_raises_no_warning():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


def test_the_schema_describes_every_route():
    described = {
        f"{method.upper()} {re.sub(r'{[a-z]+}', '{}', path.removeprefix('/api/v1/{slug}/'))}"
        for path, operations in openapi()["paths"].items()
        for method, operation in operations.items()
        if operation["summary"]
    }

    assert described == {str(route) for route in business_routes()}


def test_every_example_is_a_well_formed_request(api):
    context = {"catalogue": api.business, "staff": True, "customer_language": ""}
    operations = [route.view.operation_for(route.method) for route in business_routes()]

    for operation in filter(lambda operation: operation.example, operations):
        assert operation.body(data=operation.example, context=context).is_valid(), operation.name
    ok(api.post("bookings", next(each.example for each in operations if each.name == "book")), 201)


def test_the_docs_load_everything_from_this_server(client):
    page = client.get("/api/docs", follow=True).text

    sources = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(sources) >= 4
    assert all(re.match(r"/\w", source) and client.get(source).status_code == 200 for source in sources)


@pytest.fixture
def furnished(api, monkeypatch):
    # The analyst's own connection would see neither its role nor the rows of this transaction.
    monkeypatch.setattr(login, "session", lambda catalogue, server: scratch.session(catalogue))
    with scope(api.business.id):
        Login.objects.create(role="creneau")
    return furnish(api)


@pytest.fixture
def application(furnished):
    """Like Django's test client, it leaves the test's connection open between requests."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.system
def test_generated_requests_get_no_server_error_and_match_the_schema(furnished, application, subtests):
    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", application)
    schema.config.generation.update(with_security_parameters=False)

    for result in schema.get_all_operations():
        for mode in GenerationMode:
            with subtests.test(f"{result.ok().label}, {mode.value}"):
                fuzz(result.ok(), mode, furnished)


def fuzz(operation, mode, furnished):
    """With real ids, keys and secrets, so that what is generated reaches the actions."""
    collection = operation.path.split("/")[4]
    path_parameters = {each.name: furnished.ids.get(collection) for each in operation.path_parameters}
    secret = furnished.tokens["conversations"] if collection == "conversations" else furnished.keys["business"]
    if mode is GenerationMode.NEGATIVE and not (operation.body or operation.query):
        return
    real = {"service": "osteo", "technician": "elise", "customer": ALICE, "first": furnished.ids["bookings"]}
    cases = operation.as_strategy(
        generation_mode=mode,
        path_parameters={**path_parameters, "slug": "tilleuls"},
        headers={**PLAIN_HEADERS, "Authorization": f"Bearer {secret}"},
    )

    @seed(1)
    @settings(
        max_examples=EXAMPLES_A_MODE,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases)
    def call(case):
        for part in (case.body, case.query) if mode is GenerationMode.POSITIVE else ():
            if isinstance(part, dict):
                part.update({key: real[key] for key in part.keys() & real.keys()})
        case.call_and_validate(checks=CHECKS)

    call()
