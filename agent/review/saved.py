"""Reads the reference cases back as scenarios."""

from pydantic import TypeAdapter

from agent.evals.scenarios import Scenario
from bookings.models import Business
from bookings.queries.catalogue import catalogue_of
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .models import ReferenceCase


def saved_cases(only: Catalogue | None = None) -> tuple[list[Scenario], dict[str, Catalogue]]:
    """Every business's cases, or one's, and the stored catalogue that each `Scenario.business` stands for.

    That key is not the slug: a file of the same name would lack what staff have added since.
    """
    adapter = TypeAdapter(Scenario)
    scenarios: list[Scenario] = []
    catalogues: dict[str, Catalogue] = {}
    for business_id in [only.id] if only else Business.objects.order_by("slug").values_list("id", flat=True):
        with scope(business_id):
            cases = list(ReferenceCase.objects.order_by("id"))
        if cases:
            catalogue = catalogue_of(business_id)
            key = f"saved:{catalogue.slug}"
            catalogues[key] = catalogue
            rows = ({**case.scenario, "id": f"{catalogue.slug}/{case}", "business": key} for case in cases)
            scenarios += map(adapter.validate_python, rows)
    return scenarios, catalogues
