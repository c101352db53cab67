from django.db import models

from bookings.tenancy.constraints import SqlConstraint


class AppendOnly(SqlConstraint):
    """No row can be changed, and rows go only with their business.

    The foreign key cascades in PostgreSQL, after the business's own row has gone; that is what the trigger looks for.
    """

    def install(self, model: type[models.Model], table: str) -> str:
        return f"""
            ALTER TABLE {table} ADD CONSTRAINT "{self.name}_business"
                FOREIGN KEY (business_id) REFERENCES bookings_business (id) ON DELETE CASCADE;
            CREATE OR REPLACE FUNCTION keep_audit_entries() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF TG_OP = 'DELETE' AND NOT EXISTS (SELECT FROM bookings_business WHERE id = OLD.business_id)
                    OR TG_OP = 'TRUNCATE' AND NOT EXISTS (SELECT FROM bookings_business)
                THEN
                    RETURN OLD;
                END IF;
                RAISE restrict_violation USING MESSAGE = 'The audit trail is append-only.';
            END $$;
            CREATE TRIGGER "{self.name}" BEFORE UPDATE OR DELETE ON {table}
                FOR EACH ROW EXECUTE FUNCTION keep_audit_entries();
            CREATE TRIGGER "{self.name}_truncate" AFTER TRUNCATE ON {table}
                FOR EACH STATEMENT EXECUTE FUNCTION keep_audit_entries()
        """

    def uninstall(self, table: str) -> str:
        return (
            f'DROP TRIGGER "{self.name}" ON {table}; DROP TRIGGER "{self.name}_truncate" ON {table}; '
            f'ALTER TABLE {table} DROP CONSTRAINT "{self.name}_business"'
        )
