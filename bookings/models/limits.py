from django.db import models


class Counter(models.Model):
    """How often something has happened in one window. Global, since signing in needs no business.

    `key` is a keyed hash. The table is UNLOGGED: counting waits for no disk, and a database crash empties it.
    """

    key = models.CharField(max_length=64, primary_key=True)
    count = models.IntegerField()
    resets_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
