import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import bookings.models.encrypted
import bookings.tenancy.constraints


class Migration(migrations.Migration):
    dependencies = [
        ("bookings", "0004_uploads_and_payments"),
    ]

    operations = [
        migrations.CreateModel(
            name="OutsideCalendar",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("url", bookings.models.encrypted.EncryptedText(editable=False)),
                ("host", models.CharField(blank=True, max_length=255)),
                ("outline", models.TextField(blank=True)),
                ("read_at", models.DateTimeField()),
                ("unknown_zone", models.CharField(blank=True, max_length=100)),
                ("failure", models.CharField(blank=True, max_length=16)),
                ("failure_detail", models.CharField(blank=True, max_length=100)),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.technician"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OutsideBlock",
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
                (
                    "time_off",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outside", to="bookings.timeoff"
                    ),
                ),
                (
                    "calendar",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="blocks",
                        to="bookings.outsidecalendar",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", bookings.models.encrypted.EncryptedText(editable=False)),
                ("label", models.CharField(max_length=200)),
                ("kinds", models.JSONField(default=list)),
                ("active", models.BooleanField(default=True)),
                ("secret", bookings.models.encrypted.EncryptedText(editable=False)),
                ("old_secret", bookings.models.encrypted.EncryptedText(editable=False)),
                ("old_secret_until", models.DateTimeField(null=True)),
                ("resting_until", models.DateTimeField(default=django.utils.timezone.now)),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="WebhookDelivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Waiting"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("tries", models.JSONField(default=list)),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.event"
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="bookings.webhook"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", bookings.models.encrypted.EncryptedText(editable=False)),
                ("digest", models.CharField(max_length=64)),
                ("detailed", models.BooleanField(default=False)),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "technician",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.technician"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "digest"), name="feed_digest"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_feed_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_feed_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="outsidecalendar",
            constraint=bookings.tenancy.constraints.RowSecurity(name="bookings_outsidecalendar_one_business"),
        ),
        migrations.AddConstraint(
            model_name="outsidecalendar",
            constraint=bookings.tenancy.constraints.SameBusiness(
                field="technician", name="bookings_outsidecalendar_technician_same_business"
            ),
        ),
        migrations.AddConstraint(
            model_name="outsideblock",
            constraint=bookings.tenancy.constraints.RowSecurity(name="bookings_outsideblock_one_business"),
        ),
        migrations.AddConstraint(
            model_name="outsideblock",
            constraint=bookings.tenancy.constraints.SameBusiness(
                field="calendar", name="bookings_outsideblock_calendar_same_business"
            ),
        ),
        migrations.AddConstraint(
            model_name="outsideblock",
            constraint=bookings.tenancy.constraints.SameBusiness(
                field="time_off", name="bookings_outsideblock_time_off_same_business"
            ),
        ),
        migrations.AddConstraint(
            model_name="webhook",
            constraint=bookings.tenancy.constraints.RowSecurity(name="bookings_webhook_one_business"),
        ),
        migrations.AddIndex(
            model_name="webhookdelivery",
            index=models.Index(
                condition=models.Q(("status", "pending")), fields=["webhook", "due_at"], name="delivery_due"
            ),
        ),
        migrations.AddConstraint(
            model_name="webhookdelivery",
            constraint=models.UniqueConstraint(fields=("webhook", "event"), name="delivery_once"),
        ),
        migrations.AddConstraint(
            model_name="webhookdelivery",
            constraint=bookings.tenancy.constraints.RowSecurity(name="bookings_webhookdelivery_one_business"),
        ),
        migrations.AddConstraint(
            model_name="webhookdelivery",
            constraint=bookings.tenancy.constraints.SameBusiness(
                field="webhook", name="bookings_webhookdelivery_webhook_same_business"
            ),
        ),
        migrations.AddConstraint(
            model_name="webhookdelivery",
            constraint=bookings.tenancy.constraints.SameBusiness(
                field="event", name="bookings_webhookdelivery_event_same_business"
            ),
        ),
    ]
