"""Transactional, so that the counts are those of a server: BEGIN and COMMIT are counted, and no savepoint is."""

import pytest

from tests import cast

from .calling import ADDRESS, BRUNO, Api, ok

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _limits_on(settings):
    settings.RATE_LIMITS = True


@pytest.mark.parametrize(("technicians", "last_day"), [(1, "2027-03-04"), (20, "2027-04-30")])
def test_slots_take_ten_queries_at_most_at_any_size(workshop_api, django_assert_max_num_queries, technicians, last_day):
    api = workshop_api(technicians=[f"t{number}" for number in range(technicians)])
    for _ in range(technicians):
        cast.book_at(api.business, "2027-03-04 10:00")

    with django_assert_max_num_queries(10):
        assert ok(api.get("slots", {"service": "visit", "from": "2027-03-04", "to": last_day}))["slots"]


def test_slots_with_driving_take_ten_queries_at_most(cleaning_api, django_assert_max_num_queries):
    cleaning_api.booked("2027-03-04 10:00")

    with django_assert_max_num_queries(10):
        assert ok(cleaning_api.get("slots?service=sofa&from=2027-03-04&to=2027-03-31&postcode=78758"))["slots"]


@pytest.mark.parametrize("slug", ["tilleuls", "brightside"])
def test_booking_takes_22_queries_at_most(clock, businesses, django_assert_max_num_queries, slug):
    api = Api(businesses[slug])

    for customer, time in (("new", "10:00"), ("returning", "15:00")):
        with django_assert_max_num_queries(22):
            api.booked(f"2027-03-04 {time}", headers={"Idempotency-Key": customer}, customer=BRUNO, address=ADDRESS)
