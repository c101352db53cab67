"""Triggers that change `Business.catalogue_version` on any catalogue write, so a cached catalogue is never stale."""

from django.db import models

from bookings.tenancy.constraints import SqlConstraint
from bookings.tenancy.scope import CURRENT_BUSINESS_SQL


class _Trigger(SqlConstraint):
    def uninstall(self, table: str) -> str:
        return f'DROP TRIGGER "{self.name}" ON {table}'


class RenewsOwnVersion(_Trigger):
    def install(self, model: type[models.Model], table: str) -> str:
        return (
            "CREATE OR REPLACE FUNCTION renew_catalogue_version() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN NEW.catalogue_version := gen_random_uuid(); RETURN NEW; END $$; "
            f'CREATE TRIGGER "{self.name}" BEFORE UPDATE ON {table} '
            "FOR EACH ROW EXECUTE FUNCTION renew_catalogue_version()"
        )


class PartOfCatalogue(_Trigger):
    def install(self, model: type[models.Model], table: str) -> str:
        return (
            "CREATE OR REPLACE FUNCTION touch_business() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            f"UPDATE bookings_business SET catalogue_version = DEFAULT WHERE id = {CURRENT_BUSINESS_SQL}; "
            "RETURN NULL; END $$; "
            f'CREATE TRIGGER "{self.name}" AFTER INSERT OR UPDATE OR DELETE ON {table} '
            "FOR EACH STATEMENT EXECUTE FUNCTION touch_business()"
        )
