import pytest

from .calling import BRUNO, invalid_fields, ok, problem

THREE_WEEKS = {"count": 3}


@pytest.fixture
def api(workshop_api):
    return workshop_api(policy={"horizon_days": 365})


def book_series(api, local_time="2027-06-15 10:00", headers=None, **changes):
    return api.post("series", api.request_at(local_time, **{"recurrence": THREE_WEEKS, **changes}), headers)


def confirmed(series):
    return [booking["start"][5:16] for booking in series["bookings"] if booking["status"] == "confirmed"]


def test_a_series_keeps_its_wall_time_across_a_clock_change(api):
    series = ok(book_series(api, "2027-10-19 10:00"), 201)

    assert [each["start"][11:] for each in series["bookings"]] == ["10:00:00+02:00"] * 2 + ["10:00:00+01:00"]
    assert {booking["series"] for booking in series["bookings"]} == {series["reference"]}
    assert ok(api.bearing(series["token"]).get(f"series/{series['reference']}")) == series


def test_a_clash_is_named_before_anything_is_booked(api):
    api.booked("2027-06-22 10:00", customer=BRUNO)
    request = {"service": "visit", "start": api.at("2027-06-15 10:00"), "recurrence": THREE_WEEKS}

    free, clash, _ = ok(api.post("series/preview", request))["occurrences"]
    refusal = problem(book_series(api), 409, "slot_taken", "series_clash")

    assert (free["clash"], free["crew"]) == (None, ["ana"])
    assert (clash["date"], clash["clash"], clash["crew"]) == ("2027-06-22", "overlap", None)
    assert refusal["clashes"] == [clash]
    assert len(api.events("booking.created")) == 1

    exceptions = [{"date": "2027-06-22", "start": clash["alternative"]}, {"date": "2027-06-29", "start": None}]
    series = ok(book_series(api, exceptions=exceptions), 201)
    assert confirmed(series) == ["06-15T10:00", clash["alternative"][5:16]]
    assert series["gaps"] == [{"date": "2027-06-29", "clash": None, "settled": True}]


def test_a_series_can_name_several_weekdays_and_replays_with_its_key(api):
    recurrence, key = {"weekdays": ["thu"], "interval": 2, "count": 3}, {"Idempotency-Key": "k"}

    series = ok(book_series(api, headers=key, recurrence=recurrence), 201)

    assert confirmed(series) == ["06-15T10:00", "06-17T10:00", "06-29T10:00"]
    assert series["recurrence"] == {**recurrence, "unit": "week", "monthly_by": "weekday"}
    assert ok(book_series(api, headers=key, recurrence=recurrence), 201) == series


def test_this_and_the_following_visits_move_or_end_together(api):
    series = ok(book_series(api), 201)
    own, path = api.bearing(series["token"]), f"series/{series['reference']}"
    _first, second, third = (booking["reference"] for booking in series["bookings"])
    api.booked("2027-06-30 14:00", customer=BRUNO)
    move = {"booking": second, "start": api.at("2027-06-23 14:00")}

    [clash] = problem(own.post(f"{path}/reschedule", move), 409, "slot_taken")["clashes"]
    exceptions = [{"date": clash["date"], "start": api.at("2027-06-30 16:00")}]
    retried = (f"{path}/reschedule", {**move, "exceptions": exceptions}, {"Idempotency-Key": "k"})
    moved = ok(own.post(*retried))
    assert ok(own.post(*retried)) == moved
    ended = ok(own.post(f"{path}/cancel", {"booking": third}))

    assert confirmed(moved) == ["06-15T10:00", "06-23T14:00", "06-30T16:00"]
    assert (confirmed(ended), ended["ended"]) == (["06-15T10:00", "06-23T14:00"], True)
    assert confirmed(ok(own.post(f"{path}/cancel"))) == []


def test_one_visit_is_skipped_with_its_own_token(api):
    series = ok(book_series(api), 201)
    visit = series["bookings"][1]

    ok(api.bearing(visit["token"]).post(f"bookings/{visit['reference']}/cancel"))

    assert confirmed(ok(api.as_staff().get(f"series/{series['reference']}"))) == ["06-15T10:00", "06-29T10:00"]


def test_a_series_token_reaches_no_booking_outside_the_series(api):
    series, other = ok(book_series(api), 201), api.booked("2027-06-16 10:00", customer=BRUNO)
    own, path = api.bearing(series["token"]), f"series/{series['reference']}"

    problem(own.post(f"{path}/cancel", {"booking": other["reference"]}), 404, "not_found")
    move = {"booking": other["reference"], "start": api.at("2027-06-16 12:00")}
    problem(own.post(f"{path}/reschedule", move), 404, "not_found")


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"recurrence": {"count": 10**18}}, "recurrence.count"),
        ({"recurrence": {"count": True}}, "recurrence.count"),
        ({"recurrence": {"interval": 0}}, "recurrence.interval"),
        ({"recurrence": {"weekdays": [1]}}, "recurrence.weekdays.0"),
        ({"exceptions": [{"date": "2027-06-22"}]}, "exceptions.0.start"),
        ({"exceptions": [{"date": "2027-06-22", "start": None, "why": 1}]}, "exceptions.0.why"),
        ({"exceptions": [{"date": "2027-06-22", "start": None}] * 2}, "exceptions"),
        ({"exceptions": [{"date": "2027-06-23", "start": None}]}, "exceptions"),
    ],
)
def test_a_bad_rule_is_named(api, changes, field):
    assert invalid_fields(book_series(api, **changes)) == [field]


def test_a_move_is_previewed_and_then_gives_those_dates_or_nothing(api):
    series = ok(book_series(api), 201)
    first, second, _third = (booking["reference"] for booking in series["bookings"])
    staff, route = api.as_staff(), f"series/{series['reference']}/reschedule"
    request = {"booking": first, "start": api.at("2027-06-16 09:00")}
    stale = ok(api.bearing(series["token"]).post(f"{route}/preview", request))["digest"]
    ok(staff.post(f"bookings/{second}/reschedule", {"start": api.at("2027-06-24 16:00")}))

    problem(staff.post(route, {**request, "expected_dates": stale}), 422, "not_bookable", "terms_changed")
    preview = ok(staff.post(f"{route}/preview", request))
    moved = ok(staff.post(route, {**request, "expected_dates": preview["digest"]}))

    assert [(each["moved_alone"], each["changes"]) for each in preview["dates"]] == [
        (False, True),
        (True, False),
        (False, True),
    ]
    assert (
        [each["start"][5:16] for each in preview["dates"]]
        == confirmed(moved)
        == ["06-16T09:00", "06-24T16:00", "06-30T09:00"]
    )


def test_a_series_is_corrected_with_its_visits(api):
    series = ok(book_series(api), 201)
    amended = ok(api.bearing(series["token"]).post(f"series/{series['reference']}/amend", {"notes": "Dog"}))
    assert {each["notes"] for each in (amended, *amended["bookings"])} == {"Dog"}
