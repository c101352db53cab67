from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0001_initial")]

    operations = [
        migrations.AddField(model_name="chunk", name="meaning", field=models.BinaryField(null=True)),
        migrations.AddField(model_name="chunk", name="heading_meaning", field=models.BinaryField(null=True)),
    ]
