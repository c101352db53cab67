from django.db import models


class Submission(models.Model):
    """What one form of one office page last sent, and the answer that it got. Global, as some forms have no business.

    `key` and `fingerprint` are keyed hashes, and `outcome` is encrypted under a secret that only the sender's page
    holds. The table is UNLOGGED, so no backup has it.
    """

    key = models.CharField(max_length=64, primary_key=True)
    fingerprint = models.CharField(max_length=64)
    # Null while the request is being served.
    outcome = models.BinaryField(null=True)
    sent_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key
