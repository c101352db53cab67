from collections import defaultdict
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations, models
from django.db.models import F
from django.utils import timezone

from bookings.tenancy.constraints import across_businesses


def note_times(apps: Any, schema_editor: Any) -> None:
    """Former rules were not kept, so a visit to come from one of them counts as agreed where it stands."""
    series, bookings = (apps.get_model("bookings", name)._base_manager for name in ("Series", "Booking"))
    times = defaultdict(list)
    with across_businesses(schema_editor):
        earlier = bookings.filter(occurrence__lt=F("series__first_day"), status="confirmed", end_at__gt=timezone.now())
        columns = ("series", "occurrence", "start_at", "series__time_zone")
        for pk, day, start, zone in earlier.order_by("occurrence").values_list(*columns):
            times[pk].append([day.isoformat(), f"{start.astimezone(ZoneInfo(zone)):%H:%M}", zone])
        for pk, own in times.items():
            series.filter(pk=pk).update(earlier_times=own)


class Migration(migrations.Migration):
    dependencies = [("bookings", "0016_exempt_past_exceptions")]

    operations = [
        migrations.AddField("series", "earlier_times", models.JSONField(db_default=[], default=list)),
        migrations.RunPython(note_times, migrations.RunPython.noop),
    ]
