from typing import Any

from django.db import migrations

from bookings.tenancy.constraints import across_businesses


def end_feeds(apps: Any, schema_editor: Any) -> None:
    """A link that is older than a removal may be in the hands of whoever was removed."""
    events, feeds = (apps.get_model("bookings", name)._base_manager for name in ("Event", "Feed"))
    with across_businesses(schema_editor):
        for removal in events.filter(kind="member.removed"):
            ours = events.filter(business_id=removal.business_id)
            posts = ours.filter(kind__in=["member.added", "member.changed"], subject_id=removal.subject_id)
            held = list(posts.values_list("data", flat=True))
            seen = feeds.filter(business_id=removal.business_id)
            if held and all(post.get("role") == "technician" for post in held):
                seen = seen.filter(technician_id__in=[post.get("technician_id") for post in held])
            seen.exclude(pk__in=ours.filter(kind="feed.opened", id__gt=removal.pk).values("subject_id")).delete()


class Migration(migrations.Migration):
    dependencies = [("bookings", "0012_offer_currency")]

    operations = [migrations.RunPython(end_feeds, migrations.RunPython.noop)]
