"""Nearly every test starts with both demo businesses. Loading them takes 300 ms, and copying their rows back 15."""

from django.apps import apps
from django.db import connection

from bookings.actors import OPERATOR
from bookings.models import Event
from bookings.models.versions import PartOfCatalogue
from bookings.outbox import emit
from bookings.queries.catalogue import catalogue_of
from bookings.tenancy import scope
from tests import cast

_taken = {}


def demo_business(slug):
    """The first call loads the file through the real action."""
    if slug not in _taken:
        business = cast.load(cast.demo_data(slug))
        _taken[slug] = business.id, *_take(business.id)
        return business
    business_id, tables, event_data = _taken[slug]
    with scope(business_id), connection.cursor() as cursor:
        inserts = (f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)" for table in tables)
        cursor.execute(";".join(inserts), list(tables.values()))
        emit("business.created", business_id, OPERATOR, **event_data)
    return catalogue_of(business_id)


def _take(business_id):
    """The business's own row comes last, so that no trigger changes its version and the cached catalogue stays good."""
    parts = [
        model._meta.db_table
        for model in apps.get_models()
        if any(isinstance(constraint, PartOfCatalogue) for constraint in model._meta.constraints)
    ]
    tables = {}
    with scope(business_id), connection.cursor() as cursor:
        for table, column in [*((table, "business_id") for table in parts), ("bookings_business", "id")]:
            cursor.execute(f"SELECT json_agg(t ORDER BY id)::text FROM {table} t WHERE {column} = %s", [business_id])
            (tables[table],) = cursor.fetchone()
        return tables, Event.objects.get(kind="business.created").data
