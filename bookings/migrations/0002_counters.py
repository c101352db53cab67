from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bookings", "0001_initial")]

    operations = [
        migrations.DeleteModel(name="Attempts"),
        migrations.CreateModel(
            name="Counter",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                ("resets_at", models.DateTimeField()),
            ],
        ),
        migrations.RunSQL("ALTER TABLE bookings_counter SET UNLOGGED", migrations.RunSQL.noop),
    ]
