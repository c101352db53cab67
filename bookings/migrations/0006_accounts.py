import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import bookings.models.encrypted
import bookings.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "__first__"),
        ("bookings", "0005_calendars_and_webhooks"),
    ]

    operations = [
        migrations.CreateModel(
            name="Invitation",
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
                ("email", models.EmailField(max_length=254)),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("office", "Office"), ("technician", "Technician")], max_length=12
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="bookings.technician",
                    ),
                ),
                ("language", models.CharField(choices=[("en", "English"), ("fr", "French")], max_length=2)),
                ("expires_at", models.DateTimeField()),
                ("sent_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "email"), name="invitation_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_invitation_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_invitation_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SignInPolicy",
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
                ("second_factor_required", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="one_sign_in_policy"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_signinpolicy_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="SecondFactor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("secret", bookings.models.encrypted.EncryptedText(editable=False)),
                ("last_step", models.BigIntegerField()),
                ("recovery_digests", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Attempts",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                ("resets_at", models.DateTimeField(db_index=True)),
            ],
        ),
    ]
