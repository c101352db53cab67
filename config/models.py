from django.db import models


class Heartbeat(models.Model):
    """When a process of this kind was last at work, on any machine, by the database's clock."""

    class Process(models.TextChoices):
        WORKER = "worker"
        BEAT = "beat"

    process = models.CharField(max_length=16, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.process
