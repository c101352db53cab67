from typing import Any

from django.db import migrations, models

from bookings.tenancy.constraints import across_businesses


def copy_time_zones(apps: Any, schema_editor: Any) -> None:
    with across_businesses(schema_editor):
        schema_editor.execute(
            "UPDATE bookings_series SET time_zone = b.time_zone FROM bookings_business b WHERE b.id = business_id"
        )


class Migration(migrations.Migration):
    dependencies = [("bookings", "0006_shared_jobs_and_sources")]

    operations = [
        migrations.AddField("series", "awaiting", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("series", "other_starts", models.JSONField(db_default={}, default=dict)),
        migrations.AddField("series", "time_zone", models.CharField(default="", max_length=64), preserve_default=False),
        migrations.RunPython(copy_time_zones, migrations.RunPython.noop),
    ]
