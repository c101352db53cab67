"""The team's figures for past days stay as they were."""

from datetime import date, timedelta

import pytest

from bookings.queries.catalogue import catalogue_of
from bookings.reports.content import Days
from bookings.reports.summary import summary
from bookings.tenancy import scope
from tests import cast
from tests.bookings.admin.forms import submit
from tests.office import office_client

# Easter Monday is 29 March.
PAST = Days(date(2027, 3, 29), date(2027, 4, 4))
TEAM = ("ana", "bob")


@pytest.fixture
def shop(clock, businesses):
    shop = cast.workshop(technicians=TEAM)
    cast.book_at(shop, "2027-03-30 09:00", cast.Order("visit", technician="ana"))
    clock.move_to(cast.at(shop, "2027-04-05 12:00"))
    return shop


def team(shop, days=PAST):
    with scope(shop.id):
        return summary(catalogue_of(shop.id), days)[1]


def in_office(url, **typed):
    def change(shop):
        assert submit(office_client(shop), url.format(bob=shop.technicians[1].id), **typed).status_code == 302

    return change


CHANGES = {
    "hours": in_office("/admin/technician/{bob}/change/", tue="9-12"),
    "archived": in_office("/admin/technician/{bob}/change/", archived="on"),
    "deleted": in_office("/admin/technician/{bob}/delete/"),
    "hired": in_office("/admin/technician/add/", name="Cy", tue="9-5"),
    "holidays": in_office("/admin/business/", public_holidays="on"),
    "file": lambda shop: cast.workshop(technicians=("ana", "cy", "di"), hours=["09:00-10:00"], public_holidays=True),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_today_leaves_the_past_alone_and_counts_from_now_on(shop, change):
    ahead = Days(date(2027, 5, 3), date(2027, 5, 9))
    before, planned = team(shop), team(shop, ahead)

    change(shop)

    assert team(shop) == before
    assert team(shop, ahead) != planned


def test_each_day_is_measured_by_the_hours_that_it_had(shop, clock):
    for hours in ("08:00-12:00", "08:00-12:00", "08:00-09:00"):
        cast.workshop(technicians=TEAM, hours=["08:00-23:00"])
        cast.workshop(technicians=TEAM, hours=[hours])
        clock.shift(timedelta(days=1))

    days = [date(2027, 4, day) for day in range(4, 9)]
    assert [team(shop, Days(day, day)).figures[0].value / 120 for day in days] == [10, 4, 4, 1, 1]
