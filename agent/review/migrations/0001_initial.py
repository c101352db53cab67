import django.db.models.deletion
from django.db import migrations, models

import bookings.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agent", "0001_initial"),
        ("bookings", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Opinion",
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
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="opinion", to="agent.conversation"
                    ),
                ),
                ("marked_wrong_at", models.DateTimeField(null=True)),
                ("settled_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="review_opinion_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="conversation", name="review_opinion_conversation_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PastConversation",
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
                ("created_at", models.DateTimeField()),
                ("channel", models.CharField(max_length=16)),
                ("booked", models.BooleanField()),
                ("handed_over", models.BooleanField()),
            ],
            options={
                "indexes": [models.Index(fields=["business", "created_at"], name="past_conversation_by_time")],
                "constraints": [bookings.tenancy.constraints.RowSecurity(name="review_pastconversation_one_business")],
            },
        ),
        migrations.CreateModel(
            name="ReferenceCase",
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
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="agent.conversation",
                    ),
                ),
                ("scenario", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="review_referencecase_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="conversation", name="review_referencecase_conversation_same_business"
                    ),
                ],
            },
        ),
    ]
