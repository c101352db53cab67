import json
from datetime import timedelta

from bookings.models import Verification
from bookings.tenancy import scope
from tests import cast

from .calling import ALICE, BRUNO, Api, invalid_fields, ok, problem

THURSDAY = "2027-03-04 14:00"


def test_services_come_with_their_questions(cleaning_api):
    home, sofa = ok(cleaning_api.get("services"))["results"]

    assert (sofa["key"], sofa["name"], sofa["minutes"], sofa["price"]) == ("sofa", "Sofa cleaning", 30, "45.00")
    area, depth, _extras = home["questions"]
    assert (area["key"], area["type"], area["min"], area["max"]) == ("area", "number", 200, 4000)
    assert depth["options"] == [{"key": "standard", "name": "Standard"}, {"key": "deep", "name": "Deep"}]


def test_a_staff_only_service_and_its_technician_are_hidden_from_customers(clock, businesses):
    data = cast.demo_data("tilleuls")
    data["services"][2]["audience"] = "staff"
    api = Api(cast.load(data))

    def keys(caller, path):
        return [each["key"] for each in ok(caller.get(path))["results"]]

    assert keys(api, "services") == ["kine-bilan", "kine-suivi"]
    assert keys(api, "technicians") == ["claire", "karim"]
    assert keys(api.as_staff(), "services")[-1] == "osteo"
    elise = ok(api.as_staff().get("technicians"))["results"][-1]
    assert elise == {"key": "elise", "name": "Élise Garnier", "services": ["osteo"]}
    assert invalid_fields(api.book(THURSDAY)) == ["service"]
    api.as_staff().booked(THURSDAY)


def test_a_quote_names_missing_answers_before_it_refuses_an_area(cleaning_api):
    far = {"service": "sofa", "address": {"postcode": "10001"}}

    assert invalid_fields(cleaning_api.post("quotes", far)) == ["answers.seats"]
    problem(cleaning_api.post("quotes", {**far, "answers": {"seats": 2}}), 422, "not_bookable", "area")


def test_opening_time_holds_across_a_clock_change(workshop_api):
    api = workshop_api(hours=["09:00-10:00"])

    slots = ok(api.get("slots?service=visit&from=2027-03-26&to=2027-03-29"))["slots"]

    assert slots[0] == {
        "start": "2027-03-26T09:00:00+01:00",
        "end": "2027-03-26T10:00:00+01:00",
        "technicians": ["ana"],
    }
    assert [slot["start"][11:] for slot in slots] == ["09:00:00+01:00"] * 2 + ["09:00:00+02:00"] * 2


def test_hours_run_past_midnight(workshop_api):
    api = workshop_api(hours=["22:00-02:00"], policy={"grid_minutes": 60})

    assert api.starts_on("2027-03-04") == ["00:00", "01:00", "22:00", "23:00"]


def test_slots_take_answers_a_postcode_and_a_technician(cleaning_api):
    query = {"service": "sofa", "from": "2027-03-04", "to": "2027-03-04", "postcode": "78704", "technician": "diego"}

    first = ok(cleaning_api.get("slots", {**query, "answers": json.dumps({"seats": 4})}))["slots"][0]

    assert (first["start"][11:], first["end"][11:16], first["technicians"]) == ("08:00:00-06:00", "09:30", ["diego"])
    problem(cleaning_api.get("slots", {**query, "postcode": "10001"}), 422, "not_bookable", "area")
    assert invalid_fields(cleaning_api.get("slots", {**query, "postcode": "7" * 30})) == ["postcode"]


def test_slots_cover_62_days_at_most(api):
    ok(api.get("slots?service=osteo&from=2027-03-01&to=2027-05-01"))
    assert invalid_fields(api.get("slots?service=osteo&from=2027-03-01&to=2027-05-02")) == ["to"]


def test_offers_fit_the_wish_and_the_first_is_nearest(api):
    wish = {"weekdays": ["thu"], "earliest": "12:00", "around": "15:00"}

    offers = ok(api.post("offers", {"service": "osteo", "wish": wish}))["slots"]

    assert len(offers) == 3
    assert offers[0]["start"] == api.at("2027-03-04 15:00")
    assert all(offer["start"][11:] >= "12:00" for offer in offers)
    backwards = {"service": "osteo", "wish": {"from": "2027-03-05", "to": "2027-03-04"}}
    assert invalid_fields(api.post("offers", backwards)) == ["wish.to"]


def test_a_booking_is_not_in_the_way_of_its_own_move(api):
    booking = api.booked(THURSDAY)
    own, path = api.bearing(booking["token"]), f"bookings/{booking['reference']}"
    wish = {"from": "2027-03-04", "to": "2027-03-04", "around": "14:30"}

    slots = ok(own.get(f"{path}/slots?from=2027-03-04&to=2027-03-04"))["slots"]
    [offer] = ok(own.post(f"{path}/offers", {"wish": wish, "count": 1}))["slots"]

    assert "14:30" not in api.starts_on("2027-03-04")
    assert offer["start"] == api.at("2027-03-04 14:30")
    assert offer in slots


def hold(api, local_time, headers=None):
    return api.post("holds", {"service": "osteo", "start": api.at(local_time)}, headers)


def test_a_hold_keeps_a_slot_for_its_holder(api):
    held = ok(hold(api, THURSDAY), 201)
    mine = {"Hold-Token": held["token"]}

    assert (held["crew"], held["quote"]["price"], held["expires_at"][11:16]) == (["elise"], "65.00", "07:10")
    assert "14:00" not in api.starts_on("2027-03-04")
    assert "14:00" in api.starts_on("2027-03-04", mine)
    problem(api.book(THURSDAY, customer=BRUNO), 409, "slot_taken")
    problem(hold(api, THURSDAY), 409, "slot_taken")
    api.booked(THURSDAY, headers=mine)


def test_a_hold_ends_when_replaced_released_or_expired(api, clock):
    mine = {"Hold-Token": ok(hold(api, THURSDAY), 201)["token"]}

    assert ok(hold(api, "2027-03-04 16:00", mine), 201)["token"] == mine["Hold-Token"]
    assert {"14:00", "16:00"} & set(api.starts_on("2027-03-04")) == {"14:00"}
    assert api.post("holds/release", headers=mine).status_code == 204
    assert "16:00" in api.starts_on("2027-03-04")
    assert invalid_fields(api.post("holds/release")) == ["Hold-Token"]

    ok(hold(api, THURSDAY), 201)
    clock.shift(timedelta(minutes=11))
    api.booked(THURSDAY)


def test_only_the_server_makes_hold_tokens_and_for_one_business(api, cleaning_api):
    token = ok(hold(api, THURSDAY), 201)["token"]

    problem(hold(api, THURSDAY, {"Hold-Token": "mine"}), 401, "unauthorized", "hold")
    problem(cleaning_api.post("holds/release", headers={"Hold-Token": token}), 401, "unauthorized", "hold")


def test_a_code_opens_a_service_for_existing_customers(workshop_api, api, clock):
    regulars = workshop_api(service={"audience": "existing_customers"})
    regulars.as_staff().booked("2027-03-04 09:00")
    token = ok(regulars.post("verifications", {"contact": ALICE["phone"]}), 201)["token"]
    proof = {"Verification-Token": token}
    with scope(regulars.business.id):
        code = Verification.objects.get().code

    problem(regulars.book(THURSDAY), 422, "not_bookable", "existing_customers")
    problem(regulars.book(THURSDAY, proof), 401, "unauthorized", "verification")
    assert invalid_fields(regulars.post("verifications/confirm", {"token": token, "code": "0"})) == ["code"]
    assert ok(regulars.post("verifications/confirm", {"token": token, "code": code})) == {"token": token}
    regulars.booked(THURSDAY, headers=proof)

    problem(api.book(THURSDAY, proof), 401, "unauthorized", "verification")
    clock.shift(timedelta(hours=3))
    problem(regulars.book("2027-03-04 16:00", proof), 401, "unauthorized", "verification")


def test_asking_for_a_code_does_not_tell_who_is_a_customer(api):
    api.booked(THURSDAY)

    known, unknown = (api.post("verifications", {"contact": to}) for to in (ALICE["email"], "nobody@example.com"))

    assert (known.status_code, len(known.content)) == (unknown.status_code, len(unknown.content))
    assert [event.data["notify"] for event in api.events("verification.requested")] == [True, False]
