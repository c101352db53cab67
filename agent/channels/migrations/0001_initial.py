import datetime

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import agent.channels.models
import bookings.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agent", "0001_initial"),
        ("bookings", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attendance",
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
                    "booking",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.booking",
                    ),
                ),
                ("start_at", models.DateTimeField()),
                ("confirmed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("booking", "start_at"), name="attendance_once"),
                    bookings.tenancy.constraints.RowSecurity(name="channels_attendance_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="booking", name="channels_attendance_booking_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Call",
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
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agent.conversation"
                    ),
                ),
                ("sid", models.CharField(max_length=64)),
                (
                    "recording",
                    models.CharField(
                        choices=[
                            ("off", "Off"),
                            ("announced", "Announced"),
                            ("running", "Running"),
                            ("stopping", "Stopping"),
                            ("refused", "Refused"),
                        ],
                        default="off",
                        max_length=10,
                    ),
                ),
                ("step", models.PositiveIntegerField(default=0)),
                ("speech", models.JSONField(default=dict)),
                ("misses", models.PositiveSmallIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "sid"), name="call_sid"),
                    bookings.tenancy.constraints.RowSecurity(name="channels_call_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="conversation", name="channels_call_conversation_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="CallSettings",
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
                    "office_phone",
                    models.CharField(blank=True, max_length=20, verbose_name="number to transfer calls to"),
                ),
                (
                    "office_days",
                    models.JSONField(
                        blank=True,
                        default=agent.channels.models.monday_to_friday,
                        verbose_name="days on which the office answers",
                    ),
                ),
                ("office_opens", models.TimeField(default=datetime.time(9, 0), verbose_name="the office answers from")),
                (
                    "office_closes",
                    models.TimeField(default=datetime.time(18, 0), verbose_name="the office answers until"),
                ),
                (
                    "offers_both_languages",
                    models.BooleanField(default=True, verbose_name="offer callers both French and English"),
                ),
                (
                    "records_calls",
                    models.BooleanField(
                        default=False,
                        help_text="Callers are told first and can refuse. Recordings stay in your Twilio account.",
                        verbose_name="record calls",
                    ),
                ),
            ],
            options={
                "verbose_name": "call settings",
                "verbose_name_plural": "call settings",
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="call_settings_once"),
                    bookings.tenancy.constraints.RowSecurity(name="channels_callsettings_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Proposal",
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
                ("token", models.CharField(max_length=40)),
                ("terms", models.TextField()),
                ("expires_at", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "token"), name="proposal_token"),
                    bookings.tenancy.constraints.RowSecurity(name="channels_proposal_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="SeenText",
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
                ("sid", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["business", "at"], name="seen_text_by_age")],
                "constraints": [
                    models.UniqueConstraint(fields=("business", "sid"), name="seen_text_once"),
                    bookings.tenancy.constraints.RowSecurity(name="channels_seentext_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Thread",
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
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agent.conversation",
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                ("heard_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("settled_id", models.BigIntegerField(default=0)),
                ("parts_sent", models.PositiveSmallIntegerField(default=0)),
                ("shown_id", models.BigIntegerField(null=True)),
                ("lease_ends_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("conversation",), name="one_thread_a_conversation"),
                    bookings.tenancy.constraints.RowSecurity(name="channels_thread_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="conversation", name="channels_thread_conversation_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="UnsentReply",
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
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agent.message",
                    ),
                ),
                ("cause", models.CharField(max_length=20)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("message",), name="unsent_reply_once"),
                    bookings.tenancy.constraints.RowSecurity(name="channels_unsentreply_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="message", name="channels_unsentreply_message_same_business"
                    ),
                ],
            },
        ),
    ]
