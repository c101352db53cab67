"""Calendars that go out to a technician's phone, and those that come in to block their time."""

from django.db import models

from bookings.tenancy.tables import TenantModel

from .encrypted import EncryptedText
from .technicians import Technician, TimeOff


class Feed(TenantModel):
    """Found by the digest of its token. Deleting it revokes the link."""

    technician = models.OneToOneField(Technician, models.CASCADE, related_name="+")
    token = EncryptedText()
    digest = models.CharField(max_length=64)
    detailed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["business", "digest"], name="feed_digest")]

    def __str__(self) -> str:
        return f"Feed {self.pk}"


class OutsideCalendar(TenantModel):
    """Fetched from `url` on `host`, or else uploaded. `outline` is an uploaded file's times, without its titles."""

    # The failure of an address that is no longer fetched, since the member who gave it has been removed.
    LEFT = "member_left"

    technician = models.ForeignKey(Technician, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    url = EncryptedText()
    host = models.CharField(max_length=255, blank=True)
    outline = models.TextField(blank=True)
    read_at = models.DateTimeField()
    unknown_zone = models.CharField(max_length=100, blank=True)
    failure = models.CharField(max_length=16, blank=True)
    failure_detail = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return self.name


class OutsideBlock(TenantModel):
    """Marks time off as coming from a calendar. A refresh touches no other."""

    calendar = models.ForeignKey(OutsideCalendar, models.CASCADE, related_name="blocks")
    time_off = models.OneToOneField(TimeOff, models.CASCADE, related_name="outside")

    def __str__(self) -> str:
        return f"Block {self.pk}"
