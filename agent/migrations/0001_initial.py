import uuid

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import bookings.models.fields
import bookings.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("bookings", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Conversation",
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
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("token", models.CharField(default=bookings.models.fields.new_token, editable=False, max_length=40)),
                ("channel", models.CharField(max_length=16, verbose_name="channel")),
                ("sender", models.CharField(blank=True, max_length=20, verbose_name="phone")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("fr", "French")], max_length=2, verbose_name="language"
                    ),
                ),
                ("booking", models.CharField(blank=True, max_length=40, verbose_name="booking")),
                ("lease", models.UUIDField(editable=False, null=True)),
                ("lease_ends_at", models.DateTimeField(editable=False, null=True)),
                ("checkpoint_id", models.CharField(blank=True, editable=False, max_length=64)),
                ("prompt_id", models.BigIntegerField(editable=False, null=True)),
                ("received", models.PositiveIntegerField(default=0, verbose_name="messages received")),
                ("handed_off_at", models.DateTimeField(blank=True, null=True, verbose_name="handed over at")),
                (
                    "hand_over_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("asked", "Asked for a person"),
                            ("complaint", "Complaint"),
                            ("no_progress", "No progress"),
                            ("too_long", "Very long conversation"),
                            ("staff", "Taken over by staff"),
                        ],
                        max_length=16,
                        verbose_name="reason",
                    ),
                ),
                ("summary", models.TextField(blank=True, verbose_name="summary")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("active_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="last message")),
            ],
            options={
                "verbose_name": "conversation",
                "verbose_name_plural": "conversations",
                "indexes": [
                    models.Index(fields=["business", "active_at"], name="conversation_by_activity"),
                    models.Index(
                        condition=models.Q(("sender", ""), _negated=True),
                        fields=["business", "sender"],
                        name="conversation_by_sender",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("business", "public_id"), name="conversation_public_id"),
                    models.UniqueConstraint(fields=("business", "token"), name="conversation_token"),
                    bookings.tenancy.constraints.RowSecurity(name="agent_conversation_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelPolicy",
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
                ("enabled", models.BooleanField(default=True)),
                ("daily_tokens", models.PositiveIntegerField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="one_model_policy_a_business"),
                    bookings.tenancy.constraints.RowSecurity(name="agent_modelpolicy_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelUse",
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
                ("day", models.DateField()),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("planning", "Conversations"),
                            ("rewording", "Reworded answers"),
                            ("analysis", "Questions about figures"),
                        ],
                        max_length=16,
                    ),
                ),
                ("calls", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "day", "purpose"), name="one_model_use_a_day"),
                    bookings.tenancy.constraints.RowSecurity(name="agent_modeluse_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Retention",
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
                    "days",
                    models.PositiveSmallIntegerField(
                        default=90,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                        verbose_name="days to keep an idle conversation",
                    ),
                ),
            ],
            options={
                "verbose_name": "retention of conversations",
                "verbose_name_plural": "retention of conversations",
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="one_retention_a_business"),
                    bookings.tenancy.constraints.RowSecurity(name="agent_retention_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Message",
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
                        related_name="messages",
                        to="agent.conversation",
                    ),
                ),
                (
                    "author",
                    models.CharField(
                        choices=[("customer", "Customer"), ("agent", "Assistant"), ("staff", "Staff")],
                        max_length=10,
                        verbose_name="from",
                    ),
                ),
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="at")),
                ("action", models.CharField(blank=True, max_length=300)),
                ("client_id", models.CharField(blank=True, max_length=100)),
                ("follows_id", models.BigIntegerField(null=True)),
                ("waits_until", models.DateTimeField(null=True)),
                ("answered", models.BooleanField(default=False)),
                ("reply_id", models.BigIntegerField(null=True)),
                ("expects", models.CharField(blank=True, max_length=100)),
                ("buttons", models.JSONField(default=list, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ("user_id", models.BigIntegerField(null=True)),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "messages",
                "indexes": [
                    models.Index(fields=["conversation", "id"], name="message_in_order"),
                    models.Index(
                        condition=models.Q(("answered", False), ("author", "customer")),
                        fields=["conversation"],
                        name="message_unanswered",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("client_id", ""), _negated=True),
                        fields=("conversation", "client_id"),
                        name="message_client_id",
                    ),
                    bookings.tenancy.constraints.RowSecurity(name="agent_message_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="conversation", name="agent_message_conversation_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="TurnTrace",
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="traces", to="agent.conversation"
                    ),
                ),
                ("reply_id", models.BigIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "route",
                    models.CharField(
                        choices=[("rules", "Rules"), ("model", "Model"), ("fallback", "Fell back to the rules")],
                        max_length=10,
                    ),
                ),
                ("fallback_cause", models.CharField(blank=True, max_length=40)),
                ("model_calls", models.PositiveSmallIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("refusals", models.PositiveSmallIntegerField(default=0)),
                ("milliseconds", models.PositiveIntegerField(default=0)),
                ("prompts", models.JSONField(default=list)),
                ("steps", models.JSONField(default=list)),
            ],
            options={
                "indexes": [models.Index(fields=["business", "at"], name="trace_by_time")],
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="agent_turntrace_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="conversation", name="agent_turntrace_conversation_same_business"
                    ),
                ],
            },
        ),
    ]
