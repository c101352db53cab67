from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from bookings.tenancy.tables import TenantModel


class Document(TenantModel):
    """One version of a file. A name has at most one version that answers, and one on its way to replace it."""

    class Status(models.TextChoices):
        INDEXING = "indexing", _("Being indexed")
        LIVE = "live", _("In use")
        FAILED = "failed", _("Indexing failed")

    name = models.CharField(max_length=200)
    content = models.BinaryField()
    status = models.CharField(max_length=16, choices=Status, default=Status.INDEXING)
    chunk_count = models.PositiveIntegerField()
    # Vectors of two models cannot be compared. Empty for full text alone.
    embedding_model = models.CharField(max_length=200, blank=True)
    failures = models.PositiveSmallIntegerField(default=0)
    last_error = models.CharField(max_length=16, blank=True)
    uploaded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["business", "name"], condition=Q(status="live"), name="document_live_once"),
            models.UniqueConstraint(
                fields=["business", "name"], condition=~Q(status="live"), name="document_coming_once"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Chunk(TenantModel):
    """A passage short enough to be quoted whole. It has no `terms` until it is indexed."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="chunks")
    heading = models.TextField(blank=True)
    text = models.TextField()
    language = models.CharField(max_length=2)
    terms = SearchVectorField(null=True)
    # From the embedding endpoint, if there is one.
    vector = models.BinaryField(null=True)
    # From the sentence encoder: of the heading with the text, and of the heading alone.
    meaning = models.BinaryField(null=True)
    heading_meaning = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.heading or self.text[:40]


class Preferences(TenantModel):
    reword = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business"], name="knowledge_preferences_once")]

    def __str__(self) -> str:
        return f"preferences of {self.business_id}"
