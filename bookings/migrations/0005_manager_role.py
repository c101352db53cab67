from typing import Any

from django.db import migrations, models

from bookings.tenancy.constraints import across_businesses

ROLES = [("owner", "Owner"), ("manager", "Manager"), ("office", "Office"), ("technician", "Technician")]


def rename(old: str, new: str) -> Any:
    def run(apps: Any, schema_editor: Any) -> None:
        with across_businesses(schema_editor):
            for model in ("Membership", "Invitation"):
                apps.get_model("bookings", model)._base_manager.filter(role=old).update(role=new)

    return run


class Migration(migrations.Migration):
    dependencies = [("bookings", "0004_job_lanes")]

    operations = [
        migrations.AlterField("invitation", "role", models.CharField(choices=ROLES, max_length=12)),
        migrations.AlterField(
            "membership", "role", models.CharField(choices=ROLES, max_length=12, verbose_name="role")
        ),
        # The office role had all the rights that a manager has.
        migrations.RunPython(rename("office", "manager"), rename("manager", "office")),
    ]
