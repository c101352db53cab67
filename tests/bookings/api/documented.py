"""Holds every reply that these tests receive against the OpenAPI schema."""

from functools import cache

import jsonschema_rs
from django.test import Client
from django.utils import translation

from bookings.api.base import BusinessView


@cache
def openapi():
    with translation.override("en"):
        return Client().get("/api/schema/?format=json").json()


@cache
def _validator(name, status, media_type):
    [operation] = (
        each for path in openapi()["paths"].values() for each in path.values() if each["operationId"] == name
    )
    assert str(status) in operation["responses"], f"The schema does not say that {name} can answer {status}."
    content = operation["responses"][str(status)].get("content")
    return content and jsonschema_rs.validator_for(
        {**content[media_type]["schema"], "components": openapi()["components"]}, validate_formats=True
    )


def check_documented(method, response):
    view = getattr(response.resolver_match.func, "view_class", object)
    if issubclass(view, BusinessView) and method.lower() in view.http_method_names and hasattr(view, method.lower()):
        validator = _validator(view.operation_for(method).name, response.status_code, response.get("Content-Type"))
        if validator:
            validator.validate(response.json())
        else:
            assert not response.content
