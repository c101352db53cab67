import pytest

from bookings.outbox.jobs import run_due_jobs

from .calling import ALICE, BRUNO, invalid_fields, ok, problem

WISH = {"from": "2027-03-04", "to": "2027-03-04"}


@pytest.fixture
def api(workshop_api):
    return workshop_api(hours=["10:00-11:00"])


@pytest.fixture
def line(api):
    """Two customers wait for the only slot, which has just been given up."""
    taken = api.booked("2027-03-04 10:00", customer={**BRUNO, "name": "Chloé"})
    entries = [ok(api.post("waitlist", {"service": "visit", "customer": c, "wish": WISH}), 201) for c in (ALICE, BRUNO)]
    ok(api.as_staff().post(f"bookings/{taken['reference']}/cancel"))
    run_due_jobs(only="waitlist")
    return entries


def call(api, entry, step=""):
    own, path = api.bearing(entry["token"]), f"waitlist/{entry['reference']}"
    return own.post(f"{path}/{step}") if step else own.get(path)


def test_the_first_in_line_accepts_and_books_once(api, line):
    first, second = line
    assert first["wish"].items() >= {**WISH, "earliest": "00:00", "latest": "23:59"}.items()
    assert ok(call(api, first))["offer"]["start"] == api.at("2027-03-04 10:00")
    problem(call(api, second, "accept"), 422, "not_bookable", "offer_ended")

    booking = ok(call(api, first, "accept"))

    assert ok(call(api, first, "accept")) == booking
    assert ok(call(api, first)).items() >= {"status": "booked", "booking": booking["reference"]}.items()
    ok(api.bearing(booking["token"]).get(f"bookings/{booking['reference']}"))


@pytest.mark.parametrize(("step", "status"), [("decline", "waiting"), ("leave", "left")])
def test_an_offer_let_go_passes_to_the_next(api, line, step, status):
    first, second = line

    assert ok(call(api, first, step))["status"] == status
    run_due_jobs(only="waitlist")

    assert ok(call(api, second))["status"] == "offered"


def test_staff_see_the_line_in_order(api, line):
    staff = api.as_staff()

    page = ok(staff.get("waitlist?limit=1"))
    listed = page["results"] + ok(staff.get(page["next"]))["results"]

    assert [entry["reference"] for entry in listed] == [entry["reference"] for entry in line]
    assert [entry["customer"]["name"] for entry in ok(staff.get("waitlist?status=waiting"))["results"]] == [
        "Bruno Petit"
    ]


def test_a_wish_in_the_past_is_named(api):
    request = {"service": "visit", "customer": ALICE, "wish": {"to": "2027-02-01"}}

    assert invalid_fields(api.post("waitlist", request)) == ["wish.to"]


def test_joining_again_with_the_same_key_takes_one_place(api):
    request = ("waitlist", {"service": "visit", "customer": ALICE}, {"Idempotency-Key": "k"})

    assert ok(api.post(*request), 201) == ok(api.post(*request), 201)
