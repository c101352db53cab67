import django.contrib.postgres.search
import django.db.models.deletion
from django.db import migrations, models

import bookings.tenancy.constraints


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("bookings", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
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
                ("name", models.CharField(max_length=200)),
                ("content", models.BinaryField()),
                (
                    "status",
                    models.CharField(
                        choices=[("indexing", "Being indexed"), ("live", "In use"), ("failed", "Indexing failed")],
                        default="indexing",
                        max_length=16,
                    ),
                ),
                ("chunk_count", models.PositiveIntegerField()),
                ("embedding_model", models.CharField(blank=True, max_length=200)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("last_error", models.CharField(blank=True, max_length=16)),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "live")), fields=("business", "name"), name="document_live_once"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "live"), _negated=True),
                        fields=("business", "name"),
                        name="document_coming_once",
                    ),
                    bookings.tenancy.constraints.RowSecurity(name="knowledge_document_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Preferences",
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
                ("reword", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="knowledge_preferences_once"),
                    bookings.tenancy.constraints.RowSecurity(name="knowledge_preferences_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Chunk",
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
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="chunks", to="knowledge.document"
                    ),
                ),
                ("heading", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("language", models.CharField(max_length=2)),
                ("terms", django.contrib.postgres.search.SearchVectorField(null=True)),
                ("vector", models.BinaryField(null=True)),
            ],
            options={
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="knowledge_chunk_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="document", name="knowledge_chunk_document_same_business"
                    ),
                ],
            },
        ),
    ]
