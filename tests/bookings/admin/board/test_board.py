from datetime import date, time, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bookings.actions.cancel import cancel
from bookings.actions.holds import hold
from bookings.contacts import Contact, PostalAddress
from bookings.models import ExtraHours, TimeOff
from bookings.orders import Order, Override
from bookings.scheduling.refusals import Rule
from bookings.tenancy import scope
from tests.cast import BRUNO, OSTEO, STAFF, at, book_at, visitor, workshop
from tests.office import office_client

pytestmark = pytest.mark.usefixtures("clock", "businesses")


def columns(business, **query):
    return office_client(business, "office").get("/admin/board/", query).context["columns"]


def drawn(business, column, *kinds):
    """Each piece as its kind, the wall time at which it is drawn, and its height in minutes."""
    top = column.hours[0]
    return [
        (piece.block.kind, f"{(top + timedelta(minutes=piece.top)).astimezone(business.zone):%H:%M}", piece.height)
        for piece in column.pieces
        if not kinds or piece.block.kind in kinds
    ]


def test_a_day_shows_hours_absences_holds_visits_and_buffers(clinic):
    book_at(clinic, "2027-03-04 09:00")
    cancel(business_id=clinic.id, actor=STAFF, reference=book_at(clinic, "2027-03-04 10:00").reference)
    hold(business_id=clinic.id, actor=visitor("someone"), order=OSTEO, start=at(clinic, "2027-03-04 11:00"))
    elise = clinic.technician_by_key["elise"].id
    with scope(clinic.id):
        ExtraHours.objects.create(technician_id=elise, day=date(2027, 3, 4), opens=time(19), closes=time(21))
        for technician_id, start, end in ((elise, "14:00", "15:00"), (None, "17:00", "18:00")):
            span = {"start_at": at(clinic, f"2027-03-04 {start}"), "end_at": at(clinic, f"2027-03-04 {end}")}
            TimeOff.objects.create(technician_id=technician_id, **span)

    claire, _karim, column = columns(clinic, date="2027-03-04")

    assert drawn(clinic, column) == [
        *(("work", "09:00", 180), ("work", "14:00", 300), ("extra", "19:00", 120)),
        *(("closure", "17:00", 60), ("time_off", "14:00", 60)),
        *(("buffer", "09:45", 15), ("hold", "11:00", 60), ("visit", "09:00", 45)),
    ]
    assert drawn(clinic, claire, "closure", "time_off", "visit") == [("closure", "17:00", 60)]
    rooms = columns(clinic, date="2027-03-04", by="room")
    assert [drawn(clinic, room, "visit") for room in rooms] == [[("visit", "09:00", 45)], []]


def test_an_expired_hold_is_not_shown(clinic, clock):
    hold(business_id=clinic.id, actor=visitor("someone"), order=OSTEO, start=at(clinic, "2027-03-04 11:00"))
    clock.shift(timedelta(hours=1))
    assert drawn(clinic, columns(clinic, date="2027-03-04")[2], "hold") == []


def test_a_drive_ends_at_its_visit_and_is_marked_when_it_does_not_fit(cleaners):
    def sofa(postcode):
        return Order("sofa", {"seats": 2}, PostalAddress("1 Main St", postcode), "maya")

    book_at(cleaners, "2027-03-03 16:00", sofa("78660"))
    book_at(cleaners, "2027-03-04 08:00", sofa("78704"))
    book_at(cleaners, "2027-03-04 10:00", sofa("78701"))
    squeezed = Override(reason="Urgent", rules=frozenset({Rule.TRAVEL}))
    book_at(cleaners, "2027-03-04 11:30", sofa("78660"), actor=STAFF, override=squeezed)

    maya = columns(cleaners, date="2027-03-04")[0]

    assert drawn(cleaners, maya, "drive") == [("drive", "09:51", 9), ("drive", "10:41", 49)]
    assert [piece.block.tight for piece in maya.pieces if piece.block.kind == "drive"] == [False, True]


@pytest.mark.parametrize(
    ("day", "hours"),
    [("2027-03-28", "00 01 03 04 05 06"), ("2027-10-31", "00 01 02 02 03 04 05 06")],
)
def test_a_night_when_clocks_change_has_the_hours_that_are_lived(day, hours):
    business = workshop(hours=["00:00-06:00"], policy={"horizon_days": 365})
    book_at(business, f"{day} 04:00")

    (column,) = columns(business, date=day)

    assert [f"{hour.astimezone(business.zone):%H}" for hour in column.hours] == hours.split()
    assert drawn(business, column, "visit") == [("visit", "04:00", 60)]
    week = office_client(business).get("/admin/board/", {"date": day, "view": "week", "only": "technician:ana"})
    assert week.text.count("b-axis own") == 1


def test_a_visit_across_midnight_is_on_both_days():
    business = workshop(hours=["22:00-02:00"])
    book_at(business, "2027-03-04 23:30")

    assert drawn(business, columns(business, date="2027-03-04")[0], "visit") == [("visit", "23:30", 30)]
    assert drawn(business, columns(business, date="2027-03-05")[0]) == [
        *(("work", "00:00", 120), ("work", "22:00", 120), ("visit", "00:00", 30))
    ]


def test_only_today_has_a_now_line(clinic, clock):
    clock.move_to(at(clinic, "2027-03-02 10:20"))
    assert [column.now for column in columns(clinic, view="week", only="technician:elise")] == [None, 140, *[None] * 5]


@pytest.mark.parametrize("view", ["day", "week"])
def test_fifty_technicians_take_as_many_queries_as_one(view):
    def queries(size):
        business = workshop(slug=f"team-{size}", technicians=[f"t{n}" for n in range(size)])
        for n in range(size):
            book_at(business, "2027-03-04 09:00", Order("visit", technician=f"t{n}"))
            with scope(business.id):
                span = {"start_at": at(business, "2027-03-04 15:00"), "end_at": at(business, "2027-03-04 16:00")}
                TimeOff.objects.create(technician_id=business.technicians[n].id, **span)
        hold(business_id=business.id, actor=visitor("v"), order=Order("visit"), start=at(business, "2027-03-04 11:00"))
        client = office_client(business)
        with CaptureQueriesContext(connection) as made:
            page = client.get("/admin/board/", {"date": "2027-03-04", "view": view})
        assert page.text.count("data-visit=") == size
        return len(made)

    assert queries(50) == queries(1)


def test_a_name_stays_text(clinic):
    booking = book_at(clinic, "2027-03-04 09:00", contact=Contact('"><script>alert(1)</script>', BRUNO.phone))
    for path in ("board/?", "board/?view=week", f"board/visit/{booking.reference}/?", "day/?", "day/sheet/?"):
        page = office_client(clinic).get(f"/admin/{path}&date=2027-03-04&technician=elise").text
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>alert" not in page


def test_the_board_is_the_offices_and_shows_one_business(clinic, cleaners):
    book_at(clinic, "2027-03-04 09:00")
    assert office_client(clinic, "technician", technician="elise").get("/admin/board/").status_code == 403
    assert "Alice" not in office_client(cleaners).get("/admin/board/?date=2027-03-04").text
    assert office_client(cleaners).get("/admin/board/?only=technician:elise").status_code == 404


def test_a_bad_date_is_refused(clinic):
    for day in ("tomorrow", "2027-02-30", "0001-01-01", "9999-12-31"):
        assert office_client(clinic).get("/admin/board/", {"date": day}).status_code == 400
