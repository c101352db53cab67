"""Recurring bookings. One visit alone is moved or skipped like any booking."""

from datetime import date, datetime
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from bookings.actions.series import book_series
from bookings.actions.series_changes import cancel_following, move_following
from bookings.api.access import SERIES_TOKEN, Who
from bookings.api.base import BusinessView, Given, Operation
from bookings.api.headers import Header
from bookings.api.serializers.bookings import (
    AddressSerializer,
    BookingWithTokenSerializer,
    CustomerSerializer,
    ManageUrl,
    QuoteSerializer,
)
from bookings.api.serializers.orders import (
    OrderRequest,
    OverrideRequest,
    RecurrenceRequest,
    Weekdays,
    optional_text,
    order_in,
    override_in,
)
from bookings.api.serializers.problems import OccurrenceSerializer
from bookings.api.serializers.strict import Choice, Day, Instant, OrNull, Reply, Strict, Text, WallTime
from bookings.limits.rates import Activity
from bookings.orders import Move, Terms
from bookings.queries.series import Schedule, get_series, preview_series
from bookings.records import SeriesPreview, SeriesRecord
from bookings.scheduling.recurrence import MonthlyBy, Unit

from .bookings import BOOKING_HEADERS, EXAMPLE, BookingRequest, CancelRequest, MoveRequest

_WEEKLY = {"recurrence": {"unit": "week", "count": 3}}


class ExceptionRequest(Strict):
    date = Day(help_text="A date of the series.")
    start = Instant(allow_null=True, help_text="Another start within six days of it, or null to skip it.")


class WithExceptions(Strict):
    exceptions = serializers.ListField(child=ExceptionRequest(), required=False)

    def validate_exceptions(self, given: list[dict[str, Any]]) -> dict[date, datetime | None]:
        starts = {each["date"]: each["start"] for each in given}
        if len(starts) < len(given):
            raise serializers.ValidationError(_("Name each date once."))
        return starts


class SeriesPreviewRequest(OrderRequest, WithExceptions):
    staff_only = ("override",)

    start = Instant(help_text="Of the first visit.")
    recurrence = RecurrenceRequest()
    override = OverrideRequest(required=False)


class SeriesRequest(BookingRequest, WithExceptions):
    """`start` is the first visit's, and `expected_price` is each visit's."""

    recurrence = RecurrenceRequest()


class SeriesMoveRequest(MoveRequest, WithExceptions):
    """`exceptions` name dates of the series as it will be after the move."""

    booking = Text(help_text="The reference of the first visit to move.")


class SeriesCancelRequest(CancelRequest):
    booking = optional_text("The reference of the first visit to cancel. By default, all that are to come.")


class SeriesPreviewSerializer(Reply):
    quote = QuoteSerializer(help_text="Of each visit.")
    occurrences = OccurrenceSerializer(many=True)


class RecurrenceSerializer(Reply):
    unit = Choice(list(Unit))
    interval = serializers.IntegerField()
    weekdays = Weekdays()
    monthly_by = Choice(list(MonthlyBy))
    count = serializers.IntegerField(allow_null=True)


class GapSerializer(Reply):
    """A date with no visit."""

    date = Day(source="day")
    clash = OrNull(source="rule", help_text="The rule that stopped it. Null if it was skipped by choice.")
    settled = serializers.BooleanField(help_text="False while it waits for the office.")


class SeriesSerializer(Reply):
    """`recurrence` runs from `first_day`, which a move of this and the following visits advances."""

    reference = serializers.CharField()
    token = serializers.CharField(help_text="The customer's bearer token for this series.")
    service = serializers.CharField()
    technician = serializers.CharField()
    recurrence = RecurrenceSerializer()
    first_day = Day()
    time = WallTime(source="wall_time")
    ended = serializers.BooleanField()
    quote = QuoteSerializer(help_text="Of each visit.")
    customer = CustomerSerializer(source="contact")
    address = AddressSerializer(allow_null=True)
    bookings = BookingWithTokenSerializer(many=True, help_text="In order of time, cancelled ones included.")
    gaps = GapSerializer(many=True)
    manage_url = ManageUrl()


class PreviewSeries(BusinessView):
    @Operation(
        "preview_series",
        Who.ANYONE,
        body=SeriesPreviewRequest,
        reply=SeriesPreviewSerializer,
        problems=[422],
        headers=[Header.HOLD],
        example={"service": "osteo", "start": EXAMPLE["start"], **_WEEKLY},
    )
    def post(self, given: Given) -> SeriesPreview:
        """List a series' dates, naming each one that clashes and another time for it."""
        return preview_series(
            self.catalogue.id, order_in(given), _schedule(given), actor=self.actor, override=override_in(given)
        )


class BookSeries(BusinessView):
    @Operation(
        "book_series",
        Who.ANYONE,
        body=SeriesRequest,
        reply=SeriesSerializer,
        status=201,
        problems=[409, 422],
        headers=BOOKING_HEADERS,
        example={**EXAMPLE, **_WEEKLY, "exceptions": [{"date": "2027-03-11", "start": None}]},
        activity=Activity.BOOKINGS,
    )
    def post(self, given: Given) -> SeriesRecord:
        """Book a series, whole or not at all.

        A 409 lists the `clashes`, until `exceptions` moves or skips each.
        """
        return book_series(
            business_id=self.catalogue.id,
            actor=self.actor,
            order=order_in(given),
            schedule=_schedule(given),
            contact=given["customer"],
            terms=Terms(price=given.get("expected_price")),
            override=override_in(given),
            idempotency_key=self.idempotency_key,
            notify=given["notify"],
        )


class SeriesView(BusinessView):
    token_kind = SERIES_TOKEN

    def find_object(self) -> None:
        self.series = get_series(self.catalogue.id, self.kwargs["reference"])


class OneSeries(SeriesView):
    @Operation("get_series", Who.TOKEN | Who.STAFF, reply=SeriesSerializer)
    def get(self, given: Given) -> SeriesRecord:
        """Read a series and its visits."""
        return self.series


class RescheduleSeries(SeriesView):
    @Operation(
        "reschedule_series",
        Who.TOKEN | Who.STAFF,
        body=SeriesMoveRequest,
        reply=SeriesSerializer,
        problems=[409, 422],
        headers=[Header.IDEMPOTENCY_KEY],
        example={"booking": "7KQ2MZP4X", "start": "2027-03-12T10:00:00+01:00"},
        activity=Activity.BOOKINGS,
    )
    def post(self, given: Given) -> SeriesRecord:
        """Move one visit and the following ones in step, all or none."""
        return move_following(
            business_id=self.catalogue.id,
            actor=self.actor,
            series=self.series.reference,
            move=Move(given["booking"], given["technician"]),
            start=given["start"],
            exceptions=given.get("exceptions"),
            override=override_in(given),
            idempotency_key=self.idempotency_key,
            notify=given["notify"],
        )


class CancelSeries(SeriesView):
    @Operation(
        "cancel_series",
        Who.TOKEN | Who.STAFF,
        body=SeriesCancelRequest,
        reply=SeriesSerializer,
        problems=[422],
        activity=Activity.BOOKINGS,
    )
    def post(self, given: Given) -> SeriesRecord:
        """End a series, cancelling one visit and the following ones."""
        return cancel_following(
            business_id=self.catalogue.id,
            actor=self.actor,
            series=self.series.reference,
            reference=given["booking"],
            notify=given["notify"],
        )


def _schedule(given: Given) -> Schedule:
    return Schedule(given["start"], given["recurrence"], given.get("exceptions", {}))
