import pytest
from django.db import NotSupportedError, connection, transaction

from agent.analyst import schema
from agent.analyst.asking import ask
from agent.analyst.errors import Unavailable
from tests import cast

WIDEN = "ALTER TABLE bookings_booking ALTER COLUMN reference TYPE varchar(80)"


def test_the_views_step_aside_for_a_migration_and_come_back(in_one_transaction, clinic):
    connection.check_constraints()
    with connection.cursor() as cursor:
        with pytest.raises(NotSupportedError), transaction.atomic():
            cursor.execute(WIDEN)
        schema.step_aside(plan=["a migration"])
        cursor.execute(WIDEN)
    with pytest.raises(Unavailable, match="creneau migrate"):
        ask(business_id=clinic.id, actor=cast.STAFF, text="SELECT 1")

    schema.come_back()

    assert in_one_transaction.run("SELECT count(*) FROM bookings", "typed").table.rows == ((2,),)
