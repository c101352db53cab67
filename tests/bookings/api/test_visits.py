import pytest
from django.contrib.auth import get_user_model

from bookings.actions.api_keys import revoke_api_key
from bookings.actors import OPERATOR
from bookings.models import Address, ApiKey, Membership
from bookings.tenancy import scope
from tests import cast

from .calling import ADDRESS, invalid_fields, ok, problem


@pytest.fixture
def maya(cleaning_api):
    return cleaning_api.as_member("technician", "maya")


def test_a_technician_sees_their_own_day_with_the_way_in(cleaning_api, maya):
    own = cleaning_api.booked("2027-03-04 09:00", technician="maya")
    colleagues = cleaning_api.booked("2027-03-04 09:00", technician="diego")
    cancelled = cleaning_api.booked("2027-03-04 13:00", technician="maya")
    ok(cleaning_api.as_staff().post(f"bookings/{cancelled['reference']}/cancel"))
    with scope(maya.business.id):
        Address.objects.update(access_notes="Gate code 4321")

    response = maya.get("visits?day=2027-03-04")

    [visit] = ok(response)["results"]
    assert (visit["reference"], visit["address"], visit["access_notes"]) == (
        own["reference"],
        ADDRESS,
        "Gate code 4321",
    )
    assert visit["map_url"].endswith("query=12+Marigold+Way%2C+Austin+78704")
    assert own["token"] not in response.text
    assert ok(maya.get(f"visits/{own['reference']}")) == visit
    assert ok(maya.get("visits"))["results"] == []
    problem(maya.get(f"visits/{colleagues['reference']}"), 404, "not_found")
    problem(maya.post(f"visits/{colleagues['reference']}/progress", {"step": "started"}), 404, "not_found")
    assert invalid_fields(maya.get("visits?technician=diego")) == ["technician"]


def test_the_office_sees_anyones_day(cleaning_api):
    for technician in ("maya", "diego"):
        cleaning_api.booked("2027-03-04 09:00", technician=technician)
    staff = cleaning_api.as_staff()

    assert len(ok(staff.get("visits?day=2027-03-04"))["results"]) == 2
    assert [v["technician"] for v in ok(staff.get("visits?day=2027-03-04&technician=diego"))["results"]] == ["diego"]


def test_everyone_in_a_crew_sees_the_visit(workshop_api):
    api = workshop_api(technicians=("ana", "ben"), service={"crew": 2})
    booking = api.booked("2027-03-01 14:00")

    [visit] = ok(api.as_member("technician", booking["crew"][1]).get("visits"))["results"]

    assert (visit["reference"], visit["map_url"]) == (booking["reference"], None)


def test_a_technician_records_progress_and_only_the_office_reopens(cleaning_api, maya, clock):
    path = f"visits/{cleaning_api.booked('2027-03-04 09:00', technician='maya')['reference']}/progress"
    problem(maya.post(path, {"step": "on_the_way"}), 422, "not_bookable", "too_early")

    for step, time in (("on_the_way", "08:40"), ("started", "09:02"), ("completed", "10:10")):
        clock.move_to(cast.at(maya.business, f"2027-03-04 {time}"))
        visit = ok(maya.post(path, {"step": step}))

    assert visit["status"] == "completed"
    assert [visit[name][11:16] for name in ("on_the_way_at", "started_at", "finished_at")] == [
        "08:40",
        "09:02",
        "10:10",
    ]
    problem(maya.post(path, {"step": "reopened"}), 403, "forbidden")
    assert ok(cleaning_api.as_staff().post(path, {"step": "reopened"}))["status"] == "confirmed"
    assert ok(maya.post(path, {"step": "no_show"}))["status"] == "no_show"


def test_a_technician_has_no_staff_powers_on_public_routes(cleaning_api, maya):
    taken = cleaning_api.booked("2027-03-04 09:00", technician="diego")

    assert invalid_fields(maya.book("2027-03-04 09:00", override={"reason": "x", "price": "0"})) == ["override"]
    refusal = problem(maya.book("2027-03-04 09:00", technician="diego"), 409, "slot_taken")
    assert taken["reference"] not in refusal["detail"]


def test_a_member_linked_to_no_technician_sees_nobodys_visits(cleaning_api):
    reference = cleaning_api.booked("2027-03-04 09:00")["reference"]
    unlinked = cleaning_api.as_member("technician")

    problem(unlinked.get("visits?day=2027-03-04"), 403, "forbidden")
    problem(unlinked.get(f"visits/{reference}"), 403, "forbidden")


def test_a_personal_key_follows_its_members_role_at_once(cleaning_api):
    member = cleaning_api.as_member("office")
    ok(member.get("bookings"))

    Membership.objects.update(role="technician")

    problem(member.get("bookings"), 403, "forbidden")


def test_a_key_stops_with_its_user_or_when_revoked(maya):
    get_user_model().objects.update(is_active=False)
    problem(maya.get("visits"), 401, "unauthorized")

    get_user_model().objects.update(is_active=True)
    ok(maya.get("visits"))

    with scope(maya.business.id):
        revoke_api_key(business_id=maya.business.id, actor=OPERATOR, api_key_id=ApiKey.objects.get().pk)
    problem(maya.get("visits"), 401, "unauthorized")
    problem(maya.book("2027-03-04 09:00"), 401, "unauthorized")
