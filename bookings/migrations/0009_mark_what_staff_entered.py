"""Works out, for stored rows, which visits staff tied to a record and which of its details came from a public form."""

import re
from typing import Any

from django.db import migrations

from bookings.tenancy.constraints import across_businesses

TIE = """
    UPDATE bookings_{table} SET tied = true
    WHERE channel IN ('admin', 'import', 'command') OR (channel = 'api' AND id IN (
        SELECT subject_id FROM bookings_event WHERE kind = '{table}.created' AND actor_kind = 'api_key'))
"""
TIE_LATER_VISITS = (
    "UPDATE bookings_booking SET tied = true WHERE series_id IN (SELECT id FROM bookings_series WHERE tied)"
)
# The office's form filled in whatever the record had, so only the first booking to give a detail shows its origin.
# A record that is older than that booking had the detail already, unless a merge brought it.
MARK = """
    WITH first AS (
        SELECT DISTINCT ON (customer_id, {given}) customer_id, {given} AS value, tied, created_at
        FROM bookings_booking WHERE {given} <> '' ORDER BY customer_id, {given}, id
    )
    UPDATE bookings_{table} AS kept SET {flag} = true
    FROM first JOIN bookings_customer AS customer ON customer.id = first.customer_id
    WHERE kept.{owner} = first.customer_id AND kept.{column} = first.value AND NOT first.tied AND (
        first.created_at < customer.created_at + interval '1 minute'
        OR customer.id IN (SELECT subject_id FROM bookings_event WHERE kind = 'customer.merged'))
"""
MARKED = [
    {"table": "customer", "owner": "id", "column": "phone", "given": "contact_phone", "flag": "phone_unconfirmed"},
    {"table": "customer", "owner": "id", "column": "email", "given": "contact_email", "flag": "email_unconfirmed"},
    {"table": "address", "owner": "customer_id", "column": "line", "given": "address_line", "flag": "unconfirmed"},
]
ERASED = """
    UPDATE bookings_customer SET erased = true
    WHERE name IN ('Erased customer', 'Client effacé') AND phone = '' AND email = ''
"""
LEFT_BY_A_MERGE = r"(?:Also on record|Autres coordonnées connues)\W+?([^:\s].*)"


def mark(apps: Any, schema_editor: Any) -> None:
    customers, further = apps.get_model("bookings", "Customer"), apps.get_model("bookings", "FurtherContact")
    with across_businesses(schema_editor):
        ties = [TIE.format(table=table) for table in ("series", "booking")]
        for statement in (*ties, TIE_LATER_VISITS, *(MARK.format(**each) for each in MARKED), ERASED):
            schema_editor.execute(statement, params=None)
        for customer in customers._base_manager.filter(notes__regex="Also on record|Autres coordonnées connues"):
            details = {each.strip() for line in re.findall(LEFT_BY_A_MERGE, customer.notes) for each in line.split(",")}
            further._base_manager.bulk_create(
                further(business_id=customer.business_id, customer=customer, value=value, unconfirmed=True)
                for value in sorted(details - {customer.phone, customer.email})
                if re.fullmatch(r"\+\d{6,15}|\S{1,64}@\S{3,189}", value)
            )


class Migration(migrations.Migration):
    dependencies = [("bookings", "0008_sources_and_trust")]

    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
