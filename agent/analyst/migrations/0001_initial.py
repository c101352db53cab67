import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import agent.analyst.models
import bookings.models.fields
import bookings.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("bookings", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Login",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("role", models.CharField(default=agent.analyst.models.new_role, max_length=63)),
                ("password", models.CharField(default=bookings.models.fields.new_token, max_length=40)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="one_login_a_business"),
                    bookings.tenancy.constraints.RowSecurity(name="analyst_login_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("channel", models.CharField(max_length=16)),
                ("text", models.TextField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("built_in", "Built-in question"),
                            ("model", "SQL written by the model"),
                            ("typed", "Typed SQL"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("answered", "Answered"),
                            ("not_understood", "Not understood"),
                            ("refused", "Refused"),
                            ("unavailable", "Unavailable"),
                        ],
                        max_length=16,
                    ),
                ),
                ("sql", models.TextField(blank=True)),
                ("attempts", models.JSONField(default=list)),
                ("row_count", models.PositiveIntegerField(null=True)),
                ("truncated", models.BooleanField(default=False)),
                ("milliseconds", models.PositiveIntegerField()),
                ("marked_wrong", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [models.Index(fields=["business", "asked_at"], name="question_by_time")],
                "constraints": [bookings.tenancy.constraints.RowSecurity(name="analyst_question_one_business")],
            },
        ),
    ]
