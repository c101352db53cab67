from datetime import time, timedelta

import pytest
from django.apps import apps
from django.db import IntegrityError, ProgrammingError, connection, transaction
from django.forms import modelform_factory

from bookings.models import Assignment, Booking, Customer, Service, Skill, WorkingHours
from bookings.tenancy import NoScope, scope
from bookings.tenancy.constraints import across_businesses
from bookings.tenancy.tables import GLOBAL_TABLES, TenantModel
from tests import cast


def sql(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else cursor.rowcount


def tenant_tables():
    tables = sql("SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace")
    return sorted({name for (name,) in tables} - GLOBAL_TABLES)


@pytest.fixture
def booked(clock, clinic, cleaners):
    return cast.book_at(clinic, "2027-03-04 14:00"), cast.book_at(cleaners, "2027-03-04 14:00")


def test_every_table_that_is_not_listed_as_global_has_forced_row_security(db):
    protected = sql(
        """SELECT relname FROM pg_class c
           WHERE relrowsecurity AND relforcerowsecurity
             AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'business_id')
             AND (SELECT bool_and(pg_get_expr(polqual, c.oid) LIKE '%%creneau.business_id%%')
                  FROM pg_policy WHERE polrelid = c.oid)"""
    )
    assert sorted(name for (name,) in protected) == tenant_tables()
    assert sql("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user") == [(False,)]


def test_every_foreign_key_to_a_tenant_table_includes_the_business(db):
    keys = sql(
        """SELECT conrelid::regclass::text, confrelid::regclass::text,
                  ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY(conkey))
           FROM pg_constraint WHERE contype = 'f'"""
    )
    tenant = tenant_tables()
    columns = [(table, frozenset(names)) for table, target, names in keys if target in tenant]
    assert len(columns) > 40
    assert [(table, names) for table, names in columns if (table, names | {"business_id"}) not in columns] == []


def test_raw_sql_with_no_scope_sees_and_changes_no_row(booked):
    assert [table for table in tenant_tables() if sql(f"SELECT 1 FROM {table}")] == []
    assert sql("UPDATE bookings_booking SET notes = 'x'") == 0


def test_raw_sql_in_a_scope_sees_that_business_alone(booked, clinic):
    with scope(clinic.id):
        assert sql("SELECT reference FROM bookings_booking") == [(booked[0].reference,)]


def test_the_orm_refuses_to_run_with_no_scope(db):
    for model in (model for model in apps.get_models() if issubclass(model, TenantModel)):
        with pytest.raises(NoScope):
            model.objects.exists()


def test_the_orm_alone_keeps_businesses_apart(booked, clinic):
    sql("SET CONSTRAINTS ALL IMMEDIATE")
    sql("ALTER TABLE bookings_booking DISABLE ROW LEVEL SECURITY")
    with scope(clinic.id):
        assert len(sql("SELECT 1 FROM bookings_booking")) == 2
        assert [booking.reference for booking in Booking.objects.all()] == [booked[0].reference]


def test_a_form_can_be_declared_before_there_is_a_scope(clinic):
    form = modelform_factory(Skill, fields=["service"])
    with scope(clinic.id):
        assert {service.key for service in form().fields["service"].queryset} == set(clinic.service_by_key)


def test_a_nested_scope_gives_the_outer_one_back(booked, clinic, cleaners):
    with scope(clinic.id):
        with scope(cleaners.id):
            assert Booking.objects.get().reference == booked[1].reference
        assert Booking.objects.get().reference == booked[0].reference
        with pytest.raises(ZeroDivisionError), scope(cleaners.id):
            _ = 1 / 0
        assert Booking.objects.get().reference == booked[0].reference


def test_a_row_cannot_be_written_into_another_business(clinic, cleaners):
    with pytest.raises(ProgrammingError, match="row-level security"), scope(clinic.id):
        Customer.objects.create(business_id=cleaners.id, name="Mallory")


def test_a_foreign_key_cannot_point_into_another_business(clinic, cleaners):
    sql("SET CONSTRAINTS ALL IMMEDIATE")
    with pytest.raises(IntegrityError, match="same_business"), scope(clinic.id):
        Skill.objects.create(technician_id=clinic.technicians[0].id, service_id=cleaners.services[0].id)


def test_a_migration_can_cross_businesses_on_purpose_and_the_wall_comes_back(booked):
    sql("SET CONSTRAINTS ALL IMMEDIATE")
    with connection.schema_editor() as editor, across_businesses(editor):
        assert sql("UPDATE bookings_booking SET notes = 'backfilled'") == 2
    assert sql("SELECT 1 FROM bookings_booking") == []


@pytest.mark.parametrize("resource", ["technician", "room"])
def test_a_raw_insert_of_an_overlap_fails(booked, clinic, resource):
    copy = f"""
        INSERT INTO bookings_assignment (business_id, booking_id, {resource}_id, start_at, end_at)
        SELECT business_id, booking_id, {resource}_id, start_at + %s, end_at + %s
        FROM bookings_assignment WHERE {resource}_id IS NOT NULL"""
    with scope(clinic.id):
        with pytest.raises(IntegrityError, match=f"{resource}_never_double_booked"), transaction.atomic():
            sql(copy, *[timedelta(minutes=59)] * 2)
        assert sql(copy, *[timedelta(minutes=60)] * 2) == 1


def test_an_empty_block_cannot_slip_past_the_constraints(booked, clinic):
    with pytest.raises(IntegrityError, match="assignment_length"), scope(clinic.id):
        Assignment.objects.update(end_at=booked[0].start)


@pytest.mark.parametrize(("weekday", "opens", "closes"), [(0, 11, 13), (6, 22, 10), (1, 20, 10)])
def test_working_hours_cannot_overlap_even_overnight(clinic, weekday, opens, closes):
    sql("SET CONSTRAINTS ALL IMMEDIATE")
    elise = clinic.technician_by_key["elise"].id
    with pytest.raises(IntegrityError, match="hours_never_overlap"), scope(clinic.id):
        WorkingHours.objects.create(technician_id=elise, weekday=weekday, opens=time(opens), closes=time(closes))


def test_any_write_to_the_catalogue_is_seen_by_the_next_read(clinic, cleaners):
    with scope(clinic.id):
        Service.objects.filter(key="osteo").update(minutes=50)
    assert cast.catalogue_of(clinic.id).service_by_key["osteo"].minutes == 50
    assert cast.catalogue_of(cleaners.id) is cleaners
