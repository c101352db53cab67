import pytest

from .calling import BRUNO, invalid_fields, ok, problem


@pytest.fixture
def staff(workshop_api):
    return workshop_api(technicians=("ana", "ben")).as_staff()


def day_off(staff, technician):
    period = {"start": staff.at("2027-03-04 00:00"), "end": staff.at("2027-03-05 00:00")}
    return ok(staff.post("time-off", {"technician": technician, **period, "reason": "Away"}), 201)


def test_a_closure_blocks_everyone_until_it_is_removed(staff):
    closure = day_off(staff, None)

    problem(staff.book("2027-03-04 10:00"), 422, "not_bookable", "hours")
    assert ok(staff.get("time-off?from=2027-03-04&to=2027-03-04"))["results"] == [closure]
    assert ok(staff.get("time-off?from=2027-03-05"))["results"] == []
    assert staff.send("DELETE", f"time-off/{closure['id']}").status_code == 204
    problem(staff.send("DELETE", f"time-off/{closure['id']}"), 404, "not_found")
    staff.booked("2027-03-04 10:00")


def test_forgetting_the_technician_does_not_close_the_business(staff):
    period = {"start": staff.at("2027-03-04 00:00"), "end": staff.at("2027-03-05 00:00")}

    assert invalid_fields(staff.post("time-off", period)) == ["technician"]
    assert invalid_fields(staff.post("time-off", {**period, "technician": " "})) == ["technician"]


def test_extra_hours_add_slots_until_they_are_removed(staff):
    hours = {"technician": "ana", "day": "2027-03-04", "opens": "20:00", "closes": "21:00"}

    added = ok(staff.post("extra-hours", hours), 201)

    assert added == {"id": added["id"], **hours}
    assert staff.starts_on("2027-03-04")[-1] == "20:00"
    assert ok(staff.get("extra-hours?from=2027-03-04&to=2027-03-04"))["results"] == [added]
    assert ok(staff.get("extra-hours?to=2027-03-03"))["results"] == []
    assert staff.send("DELETE", f"extra-hours/{added['id']}").status_code == 204
    assert staff.starts_on("2027-03-04")[-1] == "17:00"


@pytest.mark.parametrize("notify", [True, False])
def test_proposals_are_applied_as_they_are_listed(staff, notify):
    for time in ("10:00", "14:00"):
        staff.booked(f"2027-03-04 {time}", technician="ana")
    day_off(staff, "ana")

    changes = [repair["proposal"] for repair in ok(staff.get("repairs"))["results"]]
    moved = ok(staff.post("changes", {"changes": changes, "notify": notify}))["results"]

    assert [(each["start"][11:16], each["technician"]) for each in moved] == [("10:00", "ben"), ("14:00", "ben")]
    assert [event.data["notify"] for event in staff.events("booking.moved")] == [notify, notify]
    assert ok(staff.get("repairs"))["results"] == []
    problem(staff.post("changes", {"changes": changes}), 422, "not_bookable", "terms_changed")


def test_a_booking_with_nowhere_to_go_has_no_proposal(staff):
    booking = staff.booked("2027-03-04 10:00")
    closure = {"technician": None, "start": staff.at("2027-03-01 00:00"), "end": staff.at("2027-04-01 00:00")}
    ok(staff.post("time-off", closure), 201)

    [repair] = ok(staff.get("repairs"))["results"]

    assert (repair["booking"]["reference"], repair["proposal"]) == (booking["reference"], None)


def test_changes_are_applied_together_or_not_at_all(staff):
    bookings = [staff.booked(f"2027-03-04 {time}", technician="ana") for time in ("10:00", "14:00")]
    same_slot = {"start": staff.at("2027-03-04 16:00"), "crew": ["ana"]}

    changes = [{"reference": booking["reference"], **same_slot} for booking in bookings]
    problem(staff.post("changes", {"changes": changes}), 409, "slot_taken")

    assert [each["start"] for each in ok(staff.get("bookings"))["results"]] == [each["start"] for each in bookings]


def test_two_visits_swap(staff):
    first = staff.booked("2027-03-04 10:00", technician="ana")
    second = staff.booked("2027-03-04 14:00", technician="ben", customer=BRUNO)

    swapped = ok(staff.post("swaps", {"first": first["reference"], "second": second["reference"]}))["results"]

    assert [(each["start"], each["technician"]) for each in swapped] == [
        (second["start"], "ben"),
        (first["start"], "ana"),
    ]
    assert invalid_fields(staff.post("swaps", dict.fromkeys(("first", "second"), first["reference"]))) == ["second"]


def test_a_bare_swap_sent_twice_acts_once_and_can_still_be_undone(staff, clock):
    first = staff.booked("2027-03-04 10:00", technician="ana")
    second = staff.booked("2027-03-04 14:00", technician="ben", customer=BRUNO)

    def swap(*bookings):
        body = dict(zip(("first", "second"), (each["reference"] for each in bookings), strict=True))
        ok(staff.post("swaps", body))
        return ok(staff.get(f"bookings/{first['reference']}"))["start"]

    assert [swap(first, second), swap(first, second)] == [second["start"]] * 2
    assert swap(second, first) == first["start"]
    clock.shift(61)
    assert swap(second, first) == second["start"]


def test_a_swap_sent_again_with_its_key_or_its_sequences_does_not_swap_back(staff):
    first = staff.booked("2027-03-04 10:00", technician="ana")
    second = staff.booked("2027-03-04 14:00", technician="ben", customer=BRUNO)
    body = {"first": first["reference"], "second": second["reference"], "first_sequence": 0, "second_sequence": 0}

    answers = [ok(staff.post("swaps", body, headers={"Idempotency-Key": "one"})) for _retry in range(2)]

    assert answers[0] == answers[1]
    problem(staff.post("swaps", body), 422, "not_bookable")
    assert ok(staff.get(f"bookings/{first['reference']}"))["start"] == second["start"]
