"""A stranger's long series, through the API."""

from datetime import timedelta

import pytest

from bookings.actions.quotas import FIRST_VISITS
from tests.bookings.api.calling import BRUNO, Api, ok, problem
from tests.cast import at, workshop


@pytest.fixture
def api(settings):
    settings.RATE_LIMITS = True
    return Api(workshop())


def ask(api, route="series", **changes):
    request = api.request_at("2027-03-02 10:00", **{"recurrence": {"count": 20}, **changes})
    if route != "series":
        del request["customer"]
    return ok(api.post(route, request), 201 if route == "series" else 200)


def call(api, series, verb, **body):
    return api.post(f"series/{series['reference']}/{verb}", body)


def read(api, series):
    return ok(api.bearing(series["token"]).get(f"series/{series['reference']}"))


def test_a_course_of_ten_is_booked_whole(api):
    series = ask(api, recurrence={"count": 10})
    assert (series["visits"], series["awaiting"]) == (10, False)


def test_the_rest_is_booked_once_the_office_agrees_with_the_dates_that_were_chosen(api):
    chosen = [{"date": "2027-06-29", "start": None}, {"date": "2027-07-06", "start": api.at("2027-07-07 15:00")}]
    preview, series = ask(api, "series/preview"), ask(api, exceptions=chosen)
    assert (
        (len(preview["occurrences"]), preview["awaiting"])
        == (series["visits"], series["awaiting"])
        == (FIRST_VISITS, True)
    )
    staff = api.as_staff()
    staff.booked("2027-07-13 10:00", customer=BRUNO, override={"reason": "Far", "rules": ["horizon"]})

    problem(call(api.bearing(series["token"]), series, "agree"), 404, "not_found")
    agreed = ok(call(staff, series, "agree"))

    assert (agreed["visits"], agreed["awaiting"], agreed["bookings"][-1]["start"]) == (
        18,
        False,
        api.at("2027-07-07 15:00"),
    )
    assert [(gap["date"], gap["settled"]) for gap in agreed["gaps"]] == [("2027-06-29", True), ("2027-07-13", False)]
    assert ok(call(staff, series, "agree")) == agreed


def test_time_alone_books_nothing_and_a_completed_visit_books_the_rest(api, clock, run_jobs):
    series = ask(api, recurrence={})
    clock.move_to(at(api.business, "2027-03-02 11:00") + timedelta(days=2))
    run_jobs()
    assert (read(api, series)["visits"], read(api, series)["awaiting"]) == (FIRST_VISITS, True)

    ok(api.as_staff().post(f"visits/{series['bookings'][0]['reference']}/progress", {"step": "completed"}))
    run_jobs()

    booked = read(api, series)
    assert (booked["visits"], booked["awaiting"]) == (20, False)
    clock.shift(timedelta(days=14))
    run_jobs()
    assert read(api, series)["visits"] == 22


def test_a_move_books_no_more_and_the_rest_follows_it(api):
    series = ask(api, recurrence={"count": 21, "weekdays": ["thu"]})
    first = series["bookings"][0]["reference"]

    moved = ok(
        call(api.bearing(series["token"]), series, "reschedule", booking=first, start=api.at("2027-03-05 10:00"))
    )
    agreed = ok(call(api.as_staff(), series, "agree"))

    assert (moved["visits"], moved["awaiting"], agreed["visits"]) == (FIRST_VISITS, True, 21)
    assert [each["start"][5:10] for each in agreed["bookings"][-3:]] == ["05-06", "05-07", "05-14"]


def test_a_declined_series_stops_after_its_first_visits(api, clock, run_jobs):
    series = ask(api, recurrence={})
    declined = ok(call(api.as_staff(), series, "decline"))
    clock.shift(timedelta(days=30))
    run_jobs()

    assert (declined["awaiting"], declined["recurrence"]["count"]) == (False, FIRST_VISITS)
    assert ok(call(api.as_staff(), series, "agree"))["visits"] == FIRST_VISITS
