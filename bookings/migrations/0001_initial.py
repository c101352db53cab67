import datetime
import re
import uuid
from decimal import Decimal

import django.contrib.postgres.constraints
import django.contrib.postgres.fields.ranges
import django.core.serializers.json
import django.core.validators
import django.db.models.constraints
import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.comparison
import django.db.models.functions.datetime
import django.db.models.functions.math
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import bookings.models.appearance
import bookings.models.customers
import bookings.models.encrypted
import bookings.models.fields
import bookings.models.messages
import bookings.models.versions
import bookings.tenancy.constraints
import bookings.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "__first__"),
    ]

    operations = [
        migrations.CreateModel(
            name="Business",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "slug",
                    models.SlugField(
                        unique=True, validators=[bookings.validators.validate_slug], verbose_name="web address"
                    ),
                ),
                ("name", bookings.models.fields.Wording(verbose_name="name")),
                (
                    "time_zone",
                    models.CharField(
                        max_length=64, validators=[bookings.validators.validate_time_zone], verbose_name="time zone"
                    ),
                ),
                (
                    "country",
                    models.CharField(
                        max_length=2, validators=[bookings.validators.validate_country], verbose_name="country"
                    ),
                ),
                (
                    "region",
                    models.CharField(
                        blank=True, help_text="For regional public holidays.", max_length=16, verbose_name="region"
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        max_length=3, validators=[bookings.validators.validate_currency], verbose_name="currency"
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("fr", "French")], max_length=2, verbose_name="language"
                    ),
                ),
                ("phone", models.CharField(blank=True, max_length=40, verbose_name="phone")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
                ("address", models.CharField(blank=True, max_length=300, verbose_name="address")),
                (
                    "technician_label",
                    bookings.models.fields.Wording(blank=True, default=str, verbose_name="word for a technician"),
                ),
                ("public_holidays", models.BooleanField(default=False, verbose_name="closed on public holidays")),
                (
                    "tax_percent",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="tax (%)",
                    ),
                ),
                (
                    "grid_minutes",
                    models.PositiveSmallIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(5),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes between starts",
                    ),
                ),
                (
                    "notice_hours",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(8760)],
                        verbose_name="hours of notice",
                    ),
                ),
                (
                    "horizon_days",
                    models.PositiveSmallIntegerField(
                        default=90,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(730),
                        ],
                        verbose_name="days open for booking",
                    ),
                ),
                (
                    "cancel_hours",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(8760)],
                        verbose_name="hours of notice to cancel",
                    ),
                ),
                ("base", models.CharField(blank=True, max_length=16, verbose_name="base postcode")),
                (
                    "speed_kmh",
                    models.FloatField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="driving speed (km/h)",
                    ),
                ),
                (
                    "free_km",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                        verbose_name="free kilometres",
                    ),
                ),
                (
                    "fee_per_km",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                        verbose_name="fee for each further kilometre",
                    ),
                ),
                (
                    "weekly_discount",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="weekly discount (%)",
                    ),
                ),
                (
                    "fortnightly_discount",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="fortnightly discount (%)",
                    ),
                ),
                (
                    "monthly_discount",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="monthly discount (%)",
                    ),
                ),
                ("catalogue_version", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
            options={
                "verbose_name": "business",
                "verbose_name_plural": "businesses",
                "constraints": [bookings.models.versions.RenewsOwnVersion(name="business_renews_version")],
            },
        ),
        migrations.CreateModel(
            name="Attempts",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                ("resets_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="SecondFactor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("secret", bookings.models.encrypted.EncryptedText(editable=False)),
                ("last_step", models.BigIntegerField()),
                ("recovery_digests", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Appearance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "colour",
                    models.CharField(
                        default="#17695b",
                        max_length=7,
                        validators=[
                            django.core.validators.RegexValidator(
                                re.compile("\\A#[0-9a-fA-F]{6}\\Z"), "Write the colour like #17695b."
                            )
                        ],
                        verbose_name="colour",
                    ),
                ),
                ("logo", models.BinaryField(blank=True, default=b"", verbose_name="logo")),
                (
                    "allowed_sites",
                    models.TextField(
                        blank=True,
                        validators=[bookings.models.appearance.validate_sites],
                        verbose_name="sites that may show your pages",
                    ),
                ),
            ],
            options={
                "verbose_name": "appearance",
                "verbose_name_plural": "appearance",
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="one_appearance_a_business"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_appearance_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Customer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("name_key", bookings.models.customers.NameKey(editable=False)),
                ("phone", models.CharField(blank=True, max_length=20, verbose_name="phone")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("fr", "French")], max_length=2, verbose_name="language"
                    ),
                ),
                (
                    "preferred_channel",
                    models.CharField(
                        choices=[("email", "E-mail"), ("sms", "SMS")],
                        default="email",
                        max_length=10,
                        verbose_name="preferred channel",
                    ),
                ),
                ("birth_date", models.DateField(blank=True, null=True, verbose_name="date of birth")),
                ("notes", models.TextField(blank=True, verbose_name="notes")),
                ("blocked", models.BooleanField(default=False, verbose_name="blocked from booking online")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
            options={
                "verbose_name": "customer",
                "verbose_name_plural": "customers",
                "indexes": [
                    models.Index(fields=["business", "name_key"], name="customer_by_name"),
                    models.Index(fields=["business", "phone"], name="customer_by_phone"),
                    models.Index(fields=["business", "email"], name="customer_by_email"),
                ],
                "constraints": [bookings.tenancy.constraints.RowSecurity(name="bookings_customer_one_business")],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("kind", models.CharField(max_length=64)),
                ("subject_id", models.BigIntegerField(null=True)),
                ("actor_kind", models.CharField(max_length=16)),
                ("actor_id", models.BigIntegerField(null=True)),
                ("channel", models.CharField(max_length=16)),
                ("data", models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [bookings.tenancy.constraints.RowSecurity(name="bookings_event_one_business")],
            },
        ),
        migrations.CreateModel(
            name="Faq",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("question", bookings.models.fields.Wording(verbose_name="question")),
                ("answer", bookings.models.fields.Wording(verbose_name="answer")),
                ("position", models.PositiveIntegerField(default=0, verbose_name="position")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
            ],
            options={
                "verbose_name": "frequent question",
                "verbose_name_plural": "frequent questions",
                "ordering": ["position", "id"],
                "constraints": [
                    bookings.models.versions.PartOfCatalogue(name="faq_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_faq_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="GeocodedAddress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("lat", models.FloatField(blank=True, editable=False, null=True)),
                ("lon", models.FloatField(blank=True, editable=False, null=True)),
                ("digest", models.CharField(max_length=64)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "digest"), name="geocoded_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_geocodedaddress_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="MessageSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "reminder_hours",
                    models.JSONField(
                        blank=True, default=bookings.models.messages.a_day_before, verbose_name="reminders"
                    ),
                ),
                ("quiet_from", models.TimeField(default=datetime.time(21, 0), verbose_name="quiet hours begin")),
                (
                    "quiet_until",
                    models.TimeField(
                        default=datetime.time(8, 0),
                        help_text="Reminders, and SMS that nobody is waiting for, are held until then. Equal times turn this off.",
                        verbose_name="quiet hours end",
                    ),
                ),
                (
                    "name_service",
                    models.BooleanField(
                        default=True,
                        help_text="Turn off to leave the service and its options out of messages and calendar files.",
                        verbose_name="name the service",
                    ),
                ),
                (
                    "daily_sms_cap",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="most SMS to one number in 24 hours",
                    ),
                ),
            ],
            options={
                "verbose_name": "message settings",
                "verbose_name_plural": "message settings",
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="message_settings_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_messagesettings_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="MessageWording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("recap", "Recap"),
                            ("change", "Change"),
                            ("cancellation", "Cancellation"),
                            ("reminder", "Reminder"),
                            ("on_the_way", "On the way"),
                            ("series_recap", "Recap of a recurring booking"),
                            ("series_change", "Change of a recurring booking"),
                            ("series_cancellation", "End of a recurring booking"),
                            ("offer", "Waitlist offer"),
                            ("code", "Verification code"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("fr", "French")], max_length=2, verbose_name="language"
                    ),
                ),
                ("subject", models.CharField(blank=True, max_length=200, verbose_name="e-mail subject")),
                (
                    "opening",
                    models.TextField(
                        blank=True,
                        help_text="The details of the visit and the private link always follow it.",
                        max_length=2000,
                        verbose_name="e-mail text",
                    ),
                ),
                ("sms", models.TextField(blank=True, max_length=480, verbose_name="SMS")),
            ],
            options={
                "verbose_name": "message wording",
                "verbose_name_plural": "message wording",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("business", "kind", "language"),
                        name="message_wording_once",
                        violation_error_message="This message already has its own wording in this language.",
                    ),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_messagewording_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="OptOut",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("phone", models.CharField(max_length=20, verbose_name="phone")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
            options={
                "verbose_name": "number that replied STOP",
                "verbose_name_plural": "numbers that replied STOP",
                "constraints": [
                    models.UniqueConstraint(fields=("business", "phone"), name="opt_out_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_optout_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Postcode",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("code", models.CharField(max_length=16, verbose_name="postcode")),
                (
                    "lat",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude",
                    ),
                ),
                (
                    "lon",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude",
                    ),
                ),
            ],
            options={
                "verbose_name": "postcode served",
                "verbose_name_plural": "postcodes served",
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("business"),
                        models.F("code"),
                        name="postcode_code",
                        violation_error_message="This postcode is already listed.",
                    ),
                    bookings.models.versions.PartOfCatalogue(name="postcode_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_postcode_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("fingerprint", models.CharField(max_length=64)),
                ("subject", models.CharField(max_length=16)),
                ("reference", models.CharField(max_length=40)),
                ("outcome", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "key"), name="receipt_key"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_receipt_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                ("seal", models.CharField(blank=True, max_length=100)),
                ("issued_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "kind", "first_day"), name="report_once_a_period"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_report_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ReportSchedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("enabled", models.BooleanField(default=True)),
                ("at", models.TimeField()),
                ("weekday", models.PositiveSmallIntegerField(default=0)),
                ("since", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "kind"), name="report_schedule_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_reportschedule_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="RetentionPeriod",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("subject", models.CharField(max_length=20)),
                ("days", models.PositiveSmallIntegerField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "subject"), name="retention_period_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_retentionperiod_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Room",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("key", models.SlugField(db_index=False, max_length=64, verbose_name="key")),
                ("position", models.PositiveIntegerField(default=0, verbose_name="position")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
                ("name", bookings.models.fields.Wording(verbose_name="name")),
                ("kind", models.CharField(max_length=64, verbose_name="kind")),
            ],
            options={
                "verbose_name": "room",
                "verbose_name_plural": "rooms",
                "ordering": ["position", "id"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("business"),
                        models.F("key"),
                        name="room_key",
                        violation_error_message="This key is taken.",
                    ),
                    bookings.models.versions.PartOfCatalogue(name="room_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_room_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="RoutedLeg",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("from_lat", models.FloatField()),
                ("from_lon", models.FloatField()),
                ("to_lat", models.FloatField()),
                ("to_lon", models.FloatField()),
                ("minutes", models.PositiveIntegerField()),
            ],
            options={
                "indexes": [models.Index(fields=["business", "to_lat", "to_lon"], name="leg_by_destination")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("business", "from_lat", "from_lon", "to_lat", "to_lon"), name="leg_once"
                    ),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_routedleg_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Service",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("key", models.SlugField(db_index=False, max_length=64, verbose_name="key")),
                ("position", models.PositiveIntegerField(default=0, verbose_name="position")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
                ("name", bookings.models.fields.Wording(verbose_name="name")),
                ("description", bookings.models.fields.Wording(blank=True, default=str, verbose_name="description")),
                ("synonyms", bookings.models.fields.Words(blank=True, default=list, verbose_name="synonyms")),
                (
                    "minutes",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes",
                    ),
                ),
                (
                    "price",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000")),
                        ],
                        verbose_name="price",
                    ),
                ),
                (
                    "tax_percent",
                    bookings.models.fields.ExactDecimal(
                        blank=True,
                        decimal_places=6,
                        help_text="Leave empty to use the business's.",
                        max_digits=24,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="tax (%)",
                    ),
                ),
                (
                    "buffer_minutes",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(1440)],
                        verbose_name="buffer minutes",
                    ),
                ),
                (
                    "grid_minutes",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Leave empty to use the business's.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(5),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes between starts",
                    ),
                ),
                (
                    "crew",
                    models.PositiveSmallIntegerField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="crew size",
                    ),
                ),
                ("room", models.CharField(blank=True, max_length=64, verbose_name="kind of room needed")),
                ("at_customer", models.BooleanField(default=False, verbose_name="at the customer's address")),
                (
                    "audience",
                    models.CharField(
                        choices=[
                            ("anyone", "Anyone"),
                            ("existing_customers", "Existing customers"),
                            ("staff", "Staff only"),
                        ],
                        default="anyone",
                        max_length=20,
                        verbose_name="who can book",
                    ),
                ),
                (
                    "arrival_window_minutes",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="Customers see a window of this length in place of an exact time.",
                        validators=[django.core.validators.MaxValueValidator(1440)],
                        verbose_name="arrival window in minutes",
                    ),
                ),
            ],
            options={
                "verbose_name": "service",
                "verbose_name_plural": "services",
                "ordering": ["position", "id"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("business"),
                        models.F("key"),
                        name="service_key",
                        violation_error_message="This key is taken.",
                    ),
                    bookings.models.versions.PartOfCatalogue(name="service_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_service_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="SignInPolicy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("second_factor_required", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="one_sign_in_policy"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_signinpolicy_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Technician",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("key", models.SlugField(db_index=False, max_length=64, verbose_name="key")),
                ("position", models.PositiveIntegerField(default=0, verbose_name="position")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
                ("home", models.CharField(blank=True, max_length=16, verbose_name="home postcode")),
            ],
            options={
                "verbose_name": "technician",
                "verbose_name_plural": "technicians",
                "ordering": ["position", "id"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("business"),
                        models.F("key"),
                        name="technician_key",
                        violation_error_message="This key is taken.",
                    ),
                    bookings.models.versions.PartOfCatalogue(name="technician_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_technician_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="TwilioAccount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "account_sid",
                    models.CharField(
                        max_length=34,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\AAC[0-9a-fA-F]{32}\\Z", "An account SID is AC followed by 32 characters."
                            )
                        ],
                        verbose_name="account SID",
                    ),
                ),
                ("auth_token", bookings.models.encrypted.EncryptedText(editable=False, verbose_name="auth token")),
                ("sms_number", models.CharField(blank=True, max_length=20, verbose_name="number that sends SMS")),
                ("whatsapp_number", models.CharField(blank=True, max_length=20, verbose_name="WhatsApp number")),
            ],
            options={
                "verbose_name": "Twilio account",
                "verbose_name_plural": "Twilio accounts",
                "constraints": [
                    models.UniqueConstraint(fields=("business",), name="twilio_account_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_twilioaccount_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("file_name", models.CharField(max_length=200)),
                ("content", models.BinaryField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Not started"),
                            ("running", "In progress"),
                            ("done", "Finished"),
                            ("failed", "Stopped"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("matching", models.JSONField(default=dict)),
                ("date_order", models.CharField(blank=True, max_length=16)),
                ("started_by", models.BigIntegerField(null=True)),
                ("language", models.CharField(blank=True, choices=[("en", "English"), ("fr", "French")], max_length=2)),
                ("total", models.PositiveIntegerField(default=0)),
                ("added", models.PositiveIntegerField(default=0)),
                ("known", models.PositiveIntegerField(default=0)),
                ("refused", models.PositiveIntegerField(default=0)),
                ("failure", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [bookings.tenancy.constraints.RowSecurity(name="bookings_upload_one_business")],
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("token", models.CharField(default=bookings.models.fields.new_token, max_length=40)),
                ("destination", models.CharField(blank=True, max_length=254)),
                ("code", models.CharField(max_length=6)),
                ("language", models.CharField(choices=[("en", "English"), ("fr", "French")], max_length=2)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("verified_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["business", "destination", "created_at"], name="verification_by_destination")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("business", "token"), name="verification_token"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_verification_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("url", bookings.models.encrypted.EncryptedText(editable=False)),
                ("label", models.CharField(max_length=200)),
                ("kinds", models.JSONField(default=list)),
                ("active", models.BooleanField(default=True)),
                ("secret", bookings.models.encrypted.EncryptedText(editable=False)),
                ("old_secret", bookings.models.encrypted.EncryptedText(editable=False)),
                ("old_secret_until", models.DateTimeField(null=True)),
                ("resting_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [bookings.tenancy.constraints.RowSecurity(name="bookings_webhook_one_business")],
            },
        ),
        migrations.CreateModel(
            name="Address",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="addresses",
                        to="bookings.customer",
                        verbose_name="customer",
                    ),
                ),
                ("line", models.CharField(max_length=200, verbose_name="street address")),
                ("postcode", models.CharField(max_length=16, verbose_name="postcode")),
                ("city", models.CharField(blank=True, max_length=100, verbose_name="city")),
                ("access_notes", models.TextField(blank=True, verbose_name="access notes")),
            ],
            options={
                "verbose_name": "address",
                "verbose_name_plural": "addresses",
                "ordering": ["id"],
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="bookings_address_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="customer", name="bookings_address_customer_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.business"
                    ),
                ),
                ("subscriber", models.CharField(max_length=64)),
                (
                    "event",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.event"
                    ),
                ),
                ("subject_id", models.BigIntegerField(null=True)),
                ("due_at", models.DateTimeField()),
                ("timer_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("last_error", models.CharField(blank=True, max_length=100)),
                ("gave_up_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("gave_up_at", None)), fields=["due_at", "id"], name="job_by_due_time"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("timer_at__isnull", False)),
                        fields=("business", "subscriber", "subject_id", "timer_at"),
                        name="timer_once",
                        nulls_distinct=False,
                    ),
                    bookings.tenancy.constraints.SameBusiness(field="event", name="job_event_same_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("visitor", models.CharField(max_length=100)),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.service",
                        verbose_name="service",
                    ),
                ),
                ("start_at", models.DateTimeField(verbose_name="start")),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "visitor"), name="one_hold_a_visitor"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_hold_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="service", name="bookings_hold_service_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("key", models.SlugField(db_index=False, max_length=64, verbose_name="key")),
                ("position", models.PositiveIntegerField(default=0, verbose_name="position")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="bookings.service",
                        verbose_name="service",
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("number", "A number"),
                            ("one_of", "One option"),
                            ("any_of", "Any options"),
                            ("yes_no", "Yes or no"),
                        ],
                        max_length=10,
                        verbose_name="type",
                    ),
                ),
                ("ask", bookings.models.fields.Wording(verbose_name="question")),
                ("synonyms", bookings.models.fields.Words(blank=True, default=list, verbose_name="synonyms")),
                ("units", bookings.models.fields.Words(blank=True, default=list, verbose_name="units")),
                (
                    "min",
                    bookings.models.fields.ExactDecimal(
                        blank=True,
                        decimal_places=6,
                        max_digits=24,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000")),
                        ],
                        verbose_name="minimum",
                    ),
                ),
                (
                    "max",
                    bookings.models.fields.ExactDecimal(
                        blank=True,
                        decimal_places=6,
                        max_digits=24,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000")),
                        ],
                        verbose_name="maximum",
                    ),
                ),
                (
                    "price_each",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000")),
                        ],
                        verbose_name="price for each",
                    ),
                ),
                (
                    "minutes_each",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes for each",
                    ),
                ),
                (
                    "refusal",
                    bookings.models.fields.Wording(
                        blank=True, default=str, help_text="If set, the answer must be yes.", verbose_name="refusal"
                    ),
                ),
            ],
            options={
                "verbose_name": "question",
                "verbose_name_plural": "questions",
                "ordering": ["position", "id"],
                "constraints": [
                    models.UniqueConstraint(fields=("service", "key"), name="question_key"),
                    bookings.models.versions.PartOfCatalogue(name="question_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_question_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="service", name="bookings_question_service_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ExtraHours",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("opens", models.TimeField(verbose_name="from")),
                ("closes", models.TimeField(verbose_name="to")),
                (
                    "technician",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="extra_hours",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
                ("day", models.DateField(verbose_name="day")),
            ],
            options={
                "verbose_name": "extra hours",
                "verbose_name_plural": "extra hours",
                "indexes": [models.Index(fields=["business", "day"], name="extra_hours_by_day")],
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="bookings_extrahours_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_extrahours_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "technician",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.technician"
                    ),
                ),
                ("token", bookings.models.encrypted.EncryptedText(editable=False)),
                ("digest", models.CharField(max_length=64)),
                ("detailed", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "digest"), name="feed_digest"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_feed_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_feed_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("office", "Office"), ("technician", "Technician")], max_length=12
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="bookings.technician",
                    ),
                ),
                ("language", models.CharField(choices=[("en", "English"), ("fr", "French")], max_length=2)),
                ("expires_at", models.DateTimeField()),
                ("sent_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("business", "email"), name="invitation_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_invitation_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_invitation_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
                (
                    "business",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="bookings.business",
                        verbose_name="business",
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("office", "Office"), ("technician", "Technician")],
                        max_length=12,
                        verbose_name="role",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
            ],
            options={
                "verbose_name": "member",
                "verbose_name_plural": "members",
                "constraints": [
                    models.UniqueConstraint(fields=("user", "business"), name="membership_once"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="membership_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="OutsideCalendar",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.technician"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("url", bookings.models.encrypted.EncryptedText(editable=False)),
                ("host", models.CharField(blank=True, max_length=255)),
                ("outline", models.TextField(blank=True)),
                ("read_at", models.DateTimeField()),
                ("unknown_zone", models.CharField(blank=True, max_length=100)),
                ("failure", models.CharField(blank=True, max_length=16)),
                ("failure_detail", models.CharField(blank=True, max_length=100)),
            ],
            options={
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="bookings_outsidecalendar_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_outsidecalendar_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ReportCopy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="copies", to="bookings.report"
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.technician",
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                ("uid", models.UUIDField(default=uuid.uuid4)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("outdated", "Outdated"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
            ],
            options={
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="bookings_reportcopy_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="report", name="bookings_reportcopy_report_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_reportcopy_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("lat", models.FloatField(blank=True, editable=False, null=True)),
                ("lon", models.FloatField(blank=True, editable=False, null=True)),
                (
                    "reference",
                    models.CharField(
                        default=bookings.models.fields.new_reference, max_length=40, verbose_name="reference"
                    ),
                ),
                ("token", models.CharField(default=bookings.models.fields.new_token, editable=False, max_length=40)),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.service",
                        verbose_name="service",
                    ),
                ),
                ("answers", models.JSONField(blank=True, default=dict, verbose_name="answers")),
                ("address_line", models.CharField(blank=True, max_length=200, verbose_name="street address")),
                ("postcode", models.CharField(blank=True, max_length=16, verbose_name="postcode")),
                ("city", models.CharField(blank=True, max_length=100, verbose_name="city")),
                ("contact_name", models.CharField(max_length=200, verbose_name="name")),
                ("contact_phone", models.CharField(blank=True, max_length=20, verbose_name="phone")),
                ("contact_email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("fr", "French")], max_length=2, verbose_name="language"
                    ),
                ),
                ("notes", models.TextField(blank=True, verbose_name="notes")),
                ("channel", models.CharField(max_length=16, verbose_name="booked through")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="%(class)s_set",
                        to="bookings.customer",
                        verbose_name="customer",
                    ),
                ),
                ("service_name", bookings.models.fields.Wording(verbose_name="service")),
                ("minutes", models.PositiveIntegerField(verbose_name="minutes")),
                ("buffer_minutes", models.PositiveSmallIntegerField(default=0, verbose_name="buffer minutes")),
                (
                    "arrival_window_minutes",
                    models.PositiveSmallIntegerField(default=0, verbose_name="arrival window in minutes"),
                ),
                ("price", bookings.models.fields.ExactDecimal(decimal_places=6, max_digits=24, verbose_name="price")),
                ("currency", models.CharField(max_length=3, verbose_name="currency")),
                ("lines", models.JSONField(default=list)),
                ("sequence", models.PositiveIntegerField(default=0)),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="updated")),
                (
                    "technician",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
                ("technician_required", models.BooleanField(default=False, verbose_name="asked for by name")),
                ("first_day", models.DateField(verbose_name="first day")),
                ("wall_time", models.TimeField(verbose_name="time")),
                ("unit", models.CharField(max_length=5)),
                ("interval", models.PositiveSmallIntegerField()),
                ("weekdays", models.JSONField(default=list)),
                ("monthly_by", models.CharField(max_length=7)),
                ("count", models.PositiveSmallIntegerField(null=True, verbose_name="number of visits")),
                ("waived", models.JSONField(default=list)),
                ("booked_until", models.DateField(verbose_name="booked until")),
                ("ended_at", models.DateTimeField(null=True, verbose_name="ended")),
            ],
            options={
                "verbose_name": "recurring booking",
                "verbose_name_plural": "recurring bookings",
                "constraints": [
                    models.UniqueConstraint(fields=("business", "reference"), name="series_reference"),
                    models.UniqueConstraint(fields=("business", "token"), name="series_token"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_series_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="service", name="bookings_series_service_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="customer", name="bookings_series_customer_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_series_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Skill",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skills",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skills",
                        to="bookings.service",
                        verbose_name="service",
                    ),
                ),
            ],
            options={
                "verbose_name": "skill",
                "verbose_name_plural": "skills",
                "constraints": [
                    models.UniqueConstraint(fields=("technician", "service"), name="skill_once"),
                    bookings.models.versions.PartOfCatalogue(name="skill_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_skill_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_skill_technician_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="service", name="bookings_skill_service_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="TimeOff",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="time_off",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
                ("start_at", models.DateTimeField(verbose_name="start")),
                ("end_at", models.DateTimeField(verbose_name="end")),
                ("reason", models.CharField(blank=True, max_length=200, verbose_name="reason")),
            ],
            options={
                "verbose_name": "time off or closure",
                "verbose_name_plural": "time off and closures",
                "indexes": [models.Index(fields=["business", "end_at"], name="time_off_by_end")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("end_at__gt", models.F("start_at"))), name="time_off_ends_after_start"
                    ),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_timeoff_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_timeoff_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="WorkingHours",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("opens", models.TimeField(verbose_name="from")),
                ("closes", models.TimeField(verbose_name="to")),
                (
                    "technician",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hours",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
                (
                    "weekday",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Monday"),
                            (1, "Tuesday"),
                            (2, "Wednesday"),
                            (3, "Thursday"),
                            (4, "Friday"),
                            (5, "Saturday"),
                            (6, "Sunday"),
                        ],
                        verbose_name="day",
                    ),
                ),
            ],
            options={
                "verbose_name": "working hours",
                "verbose_name_plural": "working hours",
                "ordering": ["weekday", "opens"],
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("weekday__lte", 6)), name="hours_weekday"),
                    django.contrib.postgres.constraints.ExclusionConstraint(
                        deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                        expressions=[
                            (
                                models.Func(
                                    "business",
                                    "business",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    "technician",
                                    "technician",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    django.db.models.functions.comparison.Cast(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                django.db.models.expressions.CombinedExpression(
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.math.Mod(
                                                            django.db.models.expressions.CombinedExpression(
                                                                models.F("weekday"), "+", models.Value(0)
                                                            ),
                                                            7,
                                                            output_field=models.IntegerField(),
                                                        ),
                                                        "*",
                                                        models.Value(1440),
                                                    ),
                                                    "+",
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.datetime.ExtractHour("opens"),
                                                        "*",
                                                        models.Value(60),
                                                    ),
                                                ),
                                                "+",
                                                django.db.models.functions.datetime.ExtractMinute("opens"),
                                            ),
                                            "+",
                                            models.Value(0),
                                        ),
                                        models.IntegerField(),
                                    ),
                                    django.db.models.functions.comparison.Cast(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                django.db.models.expressions.CombinedExpression(
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.math.Mod(
                                                            django.db.models.expressions.CombinedExpression(
                                                                models.F("weekday"), "+", models.Value(0)
                                                            ),
                                                            7,
                                                            output_field=models.IntegerField(),
                                                        ),
                                                        "*",
                                                        models.Value(1440),
                                                    ),
                                                    "+",
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.datetime.ExtractHour("closes"),
                                                        "*",
                                                        models.Value(60),
                                                    ),
                                                ),
                                                "+",
                                                django.db.models.functions.datetime.ExtractMinute("closes"),
                                            ),
                                            "+",
                                            models.Case(
                                                models.When(closes__lte=models.F("opens"), then=1440), default=0
                                            ),
                                        ),
                                        models.IntegerField(),
                                    ),
                                    function="int4range",
                                    output_field=django.contrib.postgres.fields.ranges.IntegerRangeField(),
                                ),
                                "&&",
                            ),
                        ],
                        name="hours_never_overlap",
                        violation_error_message="These hours overlap others.",
                    ),
                    django.contrib.postgres.constraints.ExclusionConstraint(
                        deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                        expressions=[
                            (
                                models.Func(
                                    "business",
                                    "business",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    "technician",
                                    "technician",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    django.db.models.functions.comparison.Cast(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                django.db.models.expressions.CombinedExpression(
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.math.Mod(
                                                            django.db.models.expressions.CombinedExpression(
                                                                models.F("weekday"), "+", models.Value(1)
                                                            ),
                                                            7,
                                                            output_field=models.IntegerField(),
                                                        ),
                                                        "*",
                                                        models.Value(1440),
                                                    ),
                                                    "+",
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.datetime.ExtractHour("opens"),
                                                        "*",
                                                        models.Value(60),
                                                    ),
                                                ),
                                                "+",
                                                django.db.models.functions.datetime.ExtractMinute("opens"),
                                            ),
                                            "+",
                                            models.Value(0),
                                        ),
                                        models.IntegerField(),
                                    ),
                                    django.db.models.functions.comparison.Cast(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                django.db.models.expressions.CombinedExpression(
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.math.Mod(
                                                            django.db.models.expressions.CombinedExpression(
                                                                models.F("weekday"), "+", models.Value(1)
                                                            ),
                                                            7,
                                                            output_field=models.IntegerField(),
                                                        ),
                                                        "*",
                                                        models.Value(1440),
                                                    ),
                                                    "+",
                                                    django.db.models.expressions.CombinedExpression(
                                                        django.db.models.functions.datetime.ExtractHour("closes"),
                                                        "*",
                                                        models.Value(60),
                                                    ),
                                                ),
                                                "+",
                                                django.db.models.functions.datetime.ExtractMinute("closes"),
                                            ),
                                            "+",
                                            models.Case(
                                                models.When(closes__lte=models.F("opens"), then=1440), default=0
                                            ),
                                        ),
                                        models.IntegerField(),
                                    ),
                                    function="int4range",
                                    output_field=django.contrib.postgres.fields.ranges.IntegerRangeField(),
                                ),
                                "&&",
                            ),
                        ],
                        name="hours_never_overlap_across_weeks",
                        violation_error_message="These hours overlap others.",
                    ),
                    bookings.models.versions.PartOfCatalogue(name="hours_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_workinghours_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_workinghours_technician_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="RefusedLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refused_lines",
                        to="bookings.upload",
                    ),
                ),
                ("line", models.PositiveIntegerField()),
                ("reason", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("upload", "line", "business"), name="line_refused_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_refusedline_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="upload", name="bookings_refusedline_upload_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="WebhookDelivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="bookings.webhook"
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.event"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Waiting"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("tries", models.JSONField(default=list)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status", "pending")), fields=["webhook", "due_at"], name="delivery_due"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("webhook", "event"), name="delivery_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_webhookdelivery_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="webhook", name="bookings_webhookdelivery_webhook_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="event", name="bookings_webhookdelivery_event_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Option",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("key", models.SlugField(db_index=False, max_length=64, verbose_name="key")),
                ("position", models.PositiveIntegerField(default=0, verbose_name="position")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="options",
                        to="bookings.question",
                        verbose_name="question",
                    ),
                ),
                ("name", bookings.models.fields.Wording(verbose_name="name")),
                ("synonyms", bookings.models.fields.Words(blank=True, default=list, verbose_name="synonyms")),
                (
                    "price",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("0"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000")),
                        ],
                        verbose_name="price",
                    ),
                ),
                (
                    "price_factor",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("1"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0.01")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="price factor",
                    ),
                ),
                (
                    "minutes",
                    models.PositiveSmallIntegerField(
                        default=0, validators=[django.core.validators.MaxValueValidator(1440)], verbose_name="minutes"
                    ),
                ),
                (
                    "minutes_factor",
                    bookings.models.fields.ExactDecimal(
                        decimal_places=6,
                        default=Decimal("1"),
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0.01")),
                            django.core.validators.MaxValueValidator(Decimal("100")),
                        ],
                        verbose_name="duration factor",
                    ),
                ),
            ],
            options={
                "verbose_name": "option",
                "verbose_name_plural": "options",
                "ordering": ["position", "id"],
                "constraints": [
                    models.UniqueConstraint(fields=("question", "key"), name="option_key"),
                    bookings.models.versions.PartOfCatalogue(name="option_in_catalogue"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_option_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="question", name="bookings_option_question_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                ("prefix", models.CharField(editable=False, max_length=12, verbose_name="begins with")),
                ("digest", models.CharField(editable=False, max_length=64)),
                (
                    "member",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.membership",
                        verbose_name="member",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("revoked_at", models.DateTimeField(editable=False, null=True, verbose_name="revoked")),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
                "constraints": [
                    models.UniqueConstraint(fields=("business", "digest"), name="api_key_digest"),
                    bookings.tenancy.constraints.SameBusiness(field="member", name="api_key_member_same_business"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_apikey_one_business"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Booking",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("lat", models.FloatField(blank=True, editable=False, null=True)),
                ("lon", models.FloatField(blank=True, editable=False, null=True)),
                (
                    "reference",
                    models.CharField(
                        default=bookings.models.fields.new_reference, max_length=40, verbose_name="reference"
                    ),
                ),
                ("token", models.CharField(default=bookings.models.fields.new_token, editable=False, max_length=40)),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.service",
                        verbose_name="service",
                    ),
                ),
                ("answers", models.JSONField(blank=True, default=dict, verbose_name="answers")),
                ("address_line", models.CharField(blank=True, max_length=200, verbose_name="street address")),
                ("postcode", models.CharField(blank=True, max_length=16, verbose_name="postcode")),
                ("city", models.CharField(blank=True, max_length=100, verbose_name="city")),
                ("contact_name", models.CharField(max_length=200, verbose_name="name")),
                ("contact_phone", models.CharField(blank=True, max_length=20, verbose_name="phone")),
                ("contact_email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("fr", "French")], max_length=2, verbose_name="language"
                    ),
                ),
                ("notes", models.TextField(blank=True, verbose_name="notes")),
                ("channel", models.CharField(max_length=16, verbose_name="booked through")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="%(class)s_set",
                        to="bookings.customer",
                        verbose_name="customer",
                    ),
                ),
                ("service_name", bookings.models.fields.Wording(verbose_name="service")),
                ("minutes", models.PositiveIntegerField(verbose_name="minutes")),
                ("buffer_minutes", models.PositiveSmallIntegerField(default=0, verbose_name="buffer minutes")),
                (
                    "arrival_window_minutes",
                    models.PositiveSmallIntegerField(default=0, verbose_name="arrival window in minutes"),
                ),
                ("price", bookings.models.fields.ExactDecimal(decimal_places=6, max_digits=24, verbose_name="price")),
                ("currency", models.CharField(max_length=3, verbose_name="currency")),
                ("lines", models.JSONField(default=list)),
                ("sequence", models.PositiveIntegerField(default=0)),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="updated")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("cancelled", "Cancelled"),
                            ("completed", "Completed"),
                            ("no_show", "No-show"),
                        ],
                        default="confirmed",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
                ("start_at", models.DateTimeField(verbose_name="start")),
                ("end_at", models.DateTimeField(verbose_name="end")),
                (
                    "series",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="bookings",
                        to="bookings.series",
                        verbose_name="recurring booking",
                    ),
                ),
                ("occurrence", models.DateField(blank=True, null=True)),
                ("late", models.BooleanField(default=False, verbose_name="cancelled late")),
                ("cancelled_at", models.DateTimeField(blank=True, null=True, verbose_name="cancelled at")),
                ("on_the_way_at", models.DateTimeField(blank=True, null=True, verbose_name="on the way at")),
                ("started_at", models.DateTimeField(blank=True, null=True, verbose_name="started at")),
                ("finished_at", models.DateTimeField(blank=True, null=True, verbose_name="finished at")),
            ],
            options={
                "verbose_name": "booking",
                "verbose_name_plural": "bookings",
                "indexes": [
                    models.Index(fields=["business", "start_at", "id"], name="booking_by_start"),
                    models.Index(fields=["business", "updated_at", "id"], name="booking_by_update"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("business", "reference"), name="booking_reference"),
                    models.UniqueConstraint(fields=("business", "token"), name="booking_token"),
                    models.CheckConstraint(
                        condition=models.Q(("end_at__gt", models.F("start_at"))), name="booking_ends_after_start"
                    ),
                    models.CheckConstraint(condition=models.Q(("price__gte", 0)), name="booking_price_not_negative"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_booking_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="service", name="bookings_booking_service_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="customer", name="bookings_booking_customer_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_booking_technician_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="series", name="bookings_booking_series_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SeriesGap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gaps",
                        to="bookings.series",
                        verbose_name="recurring booking",
                    ),
                ),
                ("day", models.DateField(verbose_name="day")),
                ("rule", models.CharField(blank=True, max_length=16)),
                ("settled", models.BooleanField(default=False, verbose_name="dealt with")),
            ],
            options={
                "verbose_name": "date without a visit",
                "verbose_name_plural": "dates without a visit",
                "ordering": ["day"],
                "constraints": [
                    models.UniqueConstraint(fields=("series", "day"), name="series_gap_once"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_seriesgap_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="series", name="bookings_seriesgap_series_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="OutsideBlock",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "calendar",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="blocks",
                        to="bookings.outsidecalendar",
                    ),
                ),
                (
                    "time_off",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outside", to="bookings.timeoff"
                    ),
                ),
            ],
            options={
                "constraints": [
                    bookings.tenancy.constraints.RowSecurity(name="bookings_outsideblock_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="calendar", name="bookings_outsideblock_calendar_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="time_off", name="bookings_outsideblock_time_off_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("lat", models.FloatField(blank=True, editable=False, null=True)),
                ("lon", models.FloatField(blank=True, editable=False, null=True)),
                (
                    "booking",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="bookings.booking",
                    ),
                ),
                (
                    "hold",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="bookings.hold",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.technician",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.room",
                    ),
                ),
                ("start_at", models.DateTimeField()),
                ("end_at", models.DateTimeField()),
                ("live", models.BooleanField(db_default=True, default=True)),
                ("expires_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("live", True)), fields=["business", "start_at"], name="assignment_by_start"
                    ),
                    models.Index(fields=["business", "technician", "start_at"], name="assignment_by_technician"),
                    models.Index(
                        condition=models.Q(("expires_at__isnull", False)),
                        fields=["business", "expires_at"],
                        name="assignment_by_expiry",
                    ),
                ],
                "constraints": [
                    django.contrib.postgres.constraints.ExclusionConstraint(
                        condition=models.Q(("live", True), ("technician__isnull", False)),
                        deferrable=django.db.models.constraints.Deferrable["IMMEDIATE"],
                        expressions=[
                            (
                                models.Func(
                                    "technician",
                                    "technician",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    "start_at",
                                    "end_at",
                                    function="tstzrange",
                                    output_field=django.contrib.postgres.fields.ranges.DateTimeRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    "business",
                                    "business",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                        ],
                        name="technician_never_double_booked",
                    ),
                    django.contrib.postgres.constraints.ExclusionConstraint(
                        condition=models.Q(("live", True), ("room__isnull", False)),
                        deferrable=django.db.models.constraints.Deferrable["IMMEDIATE"],
                        expressions=[
                            (
                                models.Func(
                                    "room",
                                    "room",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    "start_at",
                                    "end_at",
                                    function="tstzrange",
                                    output_field=django.contrib.postgres.fields.ranges.DateTimeRangeField(),
                                ),
                                "&&",
                            ),
                            (
                                models.Func(
                                    "business",
                                    "business",
                                    models.Value("[]"),
                                    function="int8range",
                                    output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField(),
                                ),
                                "&&",
                            ),
                        ],
                        name="room_never_double_booked",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("end_at__gt", models.F("start_at")),
                            (
                                "end_at__lte",
                                django.db.models.expressions.CombinedExpression(
                                    models.F("start_at"), "+", models.Value(datetime.timedelta(days=2, seconds=7200))
                                ),
                            ),
                        ),
                        name="assignment_length",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("room__isnull", True), ("technician__isnull", False)),
                            models.Q(("room__isnull", False), ("technician__isnull", True)),
                            _connector="OR",
                        ),
                        name="assignment_of_technician_or_room",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("booking__isnull", False), ("expires_at__isnull", True), ("hold__isnull", True)),
                            models.Q(("booking__isnull", True), ("expires_at__isnull", False), ("hold__isnull", False)),
                            _connector="OR",
                        ),
                        name="assignment_to_booking_or_hold",
                    ),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_assignment_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="booking", name="bookings_assignment_booking_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="hold", name="bookings_assignment_hold_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_assignment_technician_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="room", name="bookings_assignment_room_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                (
                    "booking",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="payments", to="bookings.booking"
                    ),
                ),
                ("amount", bookings.models.fields.ExactDecimal(decimal_places=6, max_digits=24)),
                ("tax", bookings.models.fields.ExactDecimal(decimal_places=6, max_digits=24)),
                ("tax_percent", bookings.models.fields.ExactDecimal(decimal_places=6, max_digits=24)),
                ("currency", models.CharField(max_length=3)),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("card", "Card"),
                            ("cash", "Cash"),
                            ("cheque", "Cheque"),
                            ("transfer", "Bank transfer"),
                            ("insurance", "Insurance"),
                            ("voucher", "Voucher"),
                            ("other", "Other"),
                        ],
                        max_length=16,
                    ),
                ),
                ("received_on", models.DateField()),
                ("note", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("voided_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["business", "received_on", "id"], name="payment_by_day")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("amount", 0), _negated=True), name="payment_is_not_nothing"
                    ),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_payment_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="booking", name="bookings_payment_booking_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="WaitlistEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("lat", models.FloatField(blank=True, editable=False, null=True)),
                ("lon", models.FloatField(blank=True, editable=False, null=True)),
                (
                    "reference",
                    models.CharField(
                        default=bookings.models.fields.new_reference, max_length=40, verbose_name="reference"
                    ),
                ),
                ("token", models.CharField(default=bookings.models.fields.new_token, editable=False, max_length=40)),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.service",
                        verbose_name="service",
                    ),
                ),
                ("answers", models.JSONField(blank=True, default=dict, verbose_name="answers")),
                ("address_line", models.CharField(blank=True, max_length=200, verbose_name="street address")),
                ("postcode", models.CharField(blank=True, max_length=16, verbose_name="postcode")),
                ("city", models.CharField(blank=True, max_length=100, verbose_name="city")),
                ("contact_name", models.CharField(max_length=200, verbose_name="name")),
                ("contact_phone", models.CharField(blank=True, max_length=20, verbose_name="phone")),
                ("contact_email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("fr", "French")], max_length=2, verbose_name="language"
                    ),
                ),
                ("notes", models.TextField(blank=True, verbose_name="notes")),
                ("channel", models.CharField(max_length=16, verbose_name="booked through")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("offered", "Offer sent"),
                            ("booked", "Booked"),
                            ("left", "Left the list"),
                            ("expired", "Expired"),
                        ],
                        default="waiting",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "technician",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="bookings.technician",
                        verbose_name="technician",
                    ),
                ),
                ("first_day", models.DateField(verbose_name="first day")),
                ("last_day", models.DateField(verbose_name="last day")),
                ("weekdays", models.JSONField(default=list)),
                ("earliest", models.TimeField(default=datetime.time(0, 0), verbose_name="earliest start")),
                ("latest", models.TimeField(default=datetime.time(23, 59, 59, 999999), verbose_name="latest start")),
                ("passed", models.JSONField(default=list)),
                ("offer_start", models.DateTimeField(blank=True, null=True, verbose_name="offered start")),
                (
                    "offer_price",
                    bookings.models.fields.ExactDecimal(
                        blank=True, decimal_places=6, max_digits=24, null=True, verbose_name="price"
                    ),
                ),
                ("offer_expires_at", models.DateTimeField(blank=True, null=True, verbose_name="offer ends")),
                (
                    "booking",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="bookings.booking",
                        verbose_name="booking",
                    ),
                ),
            ],
            options={
                "verbose_name": "waitlist entry",
                "verbose_name_plural": "waitlist",
                "indexes": [models.Index(fields=["business", "status"], name="waitlist_by_status")],
                "constraints": [
                    models.UniqueConstraint(fields=("business", "reference"), name="waitlist_reference"),
                    models.UniqueConstraint(fields=("business", "token"), name="waitlist_token"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_waitlistentry_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="service", name="bookings_waitlistentry_service_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="technician", name="bookings_waitlistentry_technician_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="booking", name="bookings_waitlistentry_booking_same_business"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "business",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.business",
                    ),
                ),
                ("key", models.CharField(max_length=80)),
                ("uid", models.UUIDField(default=uuid.uuid4)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("recap", "Recap"),
                            ("change", "Change"),
                            ("cancellation", "Cancellation"),
                            ("reminder", "Reminder"),
                            ("on_the_way", "On the way"),
                            ("series_recap", "Recap of a recurring booking"),
                            ("series_change", "Change of a recurring booking"),
                            ("series_cancellation", "End of a recurring booking"),
                            ("offer", "Waitlist offer"),
                            ("code", "Verification code"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("scheduled", "Scheduled"),
                            ("sending", "Sending"),
                            ("sent", "Sent"),
                            ("delivered", "Delivered"),
                            ("skipped", "No longer needed"),
                            ("not_reached", "Not reached"),
                        ],
                        default="scheduled",
                        max_length=12,
                        verbose_name="status",
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.customer",
                        verbose_name="customer",
                    ),
                ),
                (
                    "booking",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.booking",
                        verbose_name="booking",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bookings.series"
                    ),
                ),
                (
                    "waitlist_entry",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.waitlistentry",
                    ),
                ),
                (
                    "verification",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bookings.verification",
                    ),
                ),
                ("sequence", models.PositiveIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="due")),
                ("visit_at", models.DateTimeField(null=True)),
                ("awaited", models.BooleanField(default=False)),
                ("to_record", models.BooleanField(default=False)),
                (
                    "channel",
                    models.CharField(
                        blank=True, choices=[("email", "E-mail"), ("sms", "SMS")], max_length=10, verbose_name="channel"
                    ),
                ),
                ("recipient_name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("recipient", models.CharField(blank=True, max_length=254, verbose_name="recipient")),
                ("subject", models.TextField(blank=True, verbose_name="subject")),
                ("body", models.TextField(blank=True, verbose_name="text")),
                ("causes", models.JSONField(default=dict)),
                ("last_error", models.CharField(blank=True, max_length=300, verbose_name="last error")),
                ("attempts", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("tried_at", models.DateTimeField(null=True)),
                ("sent_at", models.DateTimeField(null=True, verbose_name="sent")),
                ("provider_id", models.CharField(blank=True, max_length=64)),
                ("dealt_with", models.BooleanField(default=False, verbose_name="dealt with")),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "messages",
                "indexes": [
                    models.Index(fields=["business", "due_at"], name="message_by_due_time"),
                    models.Index(
                        condition=models.Q(("channel", "sms")),
                        fields=["business", "recipient"],
                        name="sms_by_recipient",
                    ),
                    models.Index(
                        condition=models.Q(("status", "not_reached")), fields=["business"], name="message_not_reached"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("business", "key"), name="message_key"),
                    bookings.tenancy.constraints.RowSecurity(name="bookings_message_one_business"),
                    bookings.tenancy.constraints.SameBusiness(
                        field="customer", name="bookings_message_customer_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="booking", name="bookings_message_booking_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="series", name="bookings_message_series_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="waitlist_entry", name="bookings_message_waitlist_entry_same_business"
                    ),
                    bookings.tenancy.constraints.SameBusiness(
                        field="verification", name="bookings_message_verification_same_business"
                    ),
                ],
            },
        ),
    ]
