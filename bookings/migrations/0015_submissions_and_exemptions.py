import django.db.models.deletion
from django.db import migrations, models

import bookings.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [
        ("bookings", "0014_source_of_a_code"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("fingerprint", models.CharField(max_length=64)),
                ("outcome", models.BinaryField(null=True)),
                ("sent_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.RunSQL("ALTER TABLE bookings_submission SET UNLOGGED", migrations.RunSQL.noop),
        migrations.CreateModel(
            name="Exemption",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start_at", models.DateTimeField()),
                ("cause", models.CharField(max_length=100)),
                (
                    "booking",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.booking",
                    ),
                ),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("booking", "start_at", "cause"), name="exemption_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_exemption_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="booking", name="bookings_exemption_booking_same_business"
                    ),
                ],
            },
        ),
    ]
