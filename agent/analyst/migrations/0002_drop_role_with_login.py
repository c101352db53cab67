from django.db import migrations

# A trigger, so that the role goes however its business is deleted, and in the same transaction.
INSTALL = """
CREATE FUNCTION analyst_drop_role() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = OLD.role) THEN
        EXECUTE 'DROP ROLE ' || quote_ident(OLD.role);
    END IF;
    RETURN NULL;
EXCEPTION WHEN insufficient_privilege OR dependent_objects_still_exist THEN
    -- That must not keep a business from being deleted. Without its row, the role finds every view empty.
    RAISE WARNING USING MESSAGE = 'Drop the role ' || OLD.role || ' by hand: ' || SQLERRM;
    RETURN NULL;
END $$;
CREATE TRIGGER analyst_drop_role AFTER DELETE ON analyst_login FOR EACH ROW EXECUTE FUNCTION analyst_drop_role()
"""


class Migration(migrations.Migration):
    dependencies = [("analyst", "0001_initial")]
    operations = [migrations.RunSQL([INSTALL], "DROP FUNCTION analyst_drop_role() CASCADE")]
