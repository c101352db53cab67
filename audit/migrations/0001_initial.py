import django.db.models.deletion
from django.db import migrations, models

import audit.constraints
import bookings.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("bookings", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        editable=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("number", models.PositiveBigIntegerField(verbose_name="entry number")),
                ("event_id", models.BigIntegerField()),
                ("at", models.DateTimeField(verbose_name="when")),
                ("kind", models.CharField(max_length=64)),
                ("subject_id", models.BigIntegerField(null=True)),
                ("booking_id", models.BigIntegerField(null=True)),
                ("customer_id", models.BigIntegerField(null=True)),
                ("actor_kind", models.CharField(max_length=16)),
                ("actor_id", models.BigIntegerField(null=True)),
                ("actor_name", models.TextField(blank=True)),
                ("channel", models.CharField(max_length=16)),
                ("data", models.JSONField()),
                ("previous_hash", models.CharField(max_length=64, verbose_name="previous hash")),
                ("hash", models.CharField(max_length=64, verbose_name="hash")),
            ],
            options={
                "verbose_name": "audit entry",
                "verbose_name_plural": "audit entries",
                "indexes": [
                    models.Index(fields=["business", "at"], name="entry_by_time"),
                    models.Index(
                        condition=models.Q(("booking_id__isnull", False)),
                        fields=["booking_id"],
                        name="entry_by_booking",
                    ),
                    models.Index(
                        condition=models.Q(("customer_id__isnull", False)),
                        fields=["customer_id"],
                        name="entry_by_customer",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("business", "number"), name="entry_number"),
                    models.UniqueConstraint(fields=("business", "event_id"), name="entry_once_an_event"),
                    audit.constraints.AppendOnly(name="entry_append_only"),
                    bookings.tenancy.constraints.RowSecurity(name="audit_entry_one_business"),
                ],
            },
        ),
    ]
