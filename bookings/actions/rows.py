"""Writes its own values to each of many bookings in one statement. Django's `bulk_update` takes seconds."""

from collections.abc import Mapping
from typing import Any

from django.db import connection

from bookings.models import Booking
from bookings.tenancy import current_business_id

_FIELDS = {field.attname: field for field in Booking._meta.fields}


def update_bookings(values: Mapping[int, Mapping[str, Any]]) -> None:
    """`values` are by id. Every booking names the same columns."""
    if not values:
        return
    fields = [_FIELDS[name] for name in next(iter(values.values()))]
    names = [connection.ops.quote_name(str(field.column)) for field in fields]
    row = ", ".join(["%s::bigint", *(f"%s::{field.db_type(connection)}" for field in fields)])
    parameters = [
        value
        for pk, columns in values.items()
        for value in (pk, *(field.get_db_prep_save(columns[field.attname], connection) for field in fields))
    ]
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE bookings_booking SET {', '.join(f'{name} = given.{name}' for name in names)} "
            f"FROM (VALUES {', '.join([f'({row})'] * len(values))}) AS given (id, {', '.join(names)}) "
            "WHERE business_id = %s AND bookings_booking.id = given.id",
            [*parameters, current_business_id()],
        )
