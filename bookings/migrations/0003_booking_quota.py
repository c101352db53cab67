import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bookings", "0002_counters"),
    ]

    operations = [
        migrations.AddField(
            model_name="business",
            name="max_future_bookings",
            field=models.PositiveSmallIntegerField(
                default=50,
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="online bookings at a time for one contact",
            ),
        ),
        migrations.AddIndex(
            model_name="booking",
            index=models.Index(fields=["business", "contact_phone", "start_at"], name="booking_by_phone"),
        ),
        migrations.AddIndex(
            model_name="booking",
            index=models.Index(fields=["business", "contact_email", "start_at"], name="booking_by_email"),
        ),
    ]
