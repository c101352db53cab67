import io
import json
from datetime import timedelta

import pytest
from django.test import Client
from gunicorn.http.body import Body, ChunkedReader
from gunicorn.http.unreader import IterUnreader

from .calling import ALICE, BRUNO, invalid_fields, ok, problem

THURSDAY = "2027-03-04 14:00"
DAY = "from=2027-03-04&to=2027-03-04"
NOT_TIMES = [
    *("2027-03-04T14:00:00", "2027-03-04", "tomorrow", "", "2027-02-30T14:00:00Z", "2027-03-04T14:00:00+99:00"),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "2999-12-31T23:59:59-12:00", "２027-03-04T14:00:00Z"),
    *("2027-03-04T14:00:00Z\n", 1804165200, True, None, [], {}),
]
BAD_FIELDS = [
    *(({"start": value}, "start") for value in NOT_TIMES),
    *(({"service": value}, "service") for value in (1, True, None, [], "", "none", "sofa\x00", "\ud800")),
    *(({"customer": value}, "customer") for value in ("Alice", [], 1)),
    *(({"customer": {**BRUNO, "name": v}}, "customer.name") for v in (12, " ", "a\x00b", "\udc00", "n" * 201)),
    *(({"customer": {**ALICE, "phone": v}}, "customer.phone") for v in (612345678, "9" * 5000)),
    *(({"expected_price": value}, "expected_price") for value in (65, "NaN", "1e9999", "-1", "9" * 40, "65,00")),
    *(
        ({"answers": {"seats": value}}, "answers.seats")
        for value in (True, "3", [], {}, [{}], None, 13, float("nan"), float("inf"), 1e308, 10**400)
    ),
    ({"answers": []}, "answers"),
    ({"answers": {"seats": 3, "a.b\x00": 1}}, "answers.a.b\x00"),
    ({"address": None}, "address"),
    ({"address": {"line": "1 Main St", "postcode": 78704}}, "address.postcode"),
    ({"address": {"line": "1 Main St", "postcode": "78704", "floor": 2}}, "address.floor"),
    ({"customer": {**ALICE, "phone": None, "id": 1}}, "customer.id"),
    ({"technician": "nobody"}, "technician"),
    ({"notes": "n" * 2001}, "notes"),
    ({"price": None}, "price"),
    ({"\ud800": 1}, "?"),
]


def test_a_bad_value_is_named_by_its_field_and_books_nothing(cleaning_api):
    for changes, field in BAD_FIELDS:
        assert invalid_fields(cleaning_api.book("2027-03-04 09:00", **changes)) == [field], changes

    assert not cleaning_api.events("booking.created")


def test_a_body_that_is_not_a_json_object_is_refused(api):
    nested = (b"[" * 60_000, b'{"a":' * 17 + b"1" + b"}" * 17)
    for body in (b"null", b"[]", b'"x"', b"NaN", b"9" * 5000, b"{", b" ", b"\xff\xfe", b'{"a":"\x00"}', *nested):
        assert invalid_fields(api.send("POST", "bookings", body)) == ["non_field_errors"], body[:20]


def test_a_bad_query_is_named_by_its_parameter(api):
    staff = api.as_staff()
    for query, field in (
        (f"slots?{DAY}", "service"),
        (f"slots?{DAY}&service=osteo&service=osteo", "service"),
        (f"slots?{DAY}&service=%00", "service"),
        (f"slots?{DAY}&service=%ED%A0%80", "service"),
        (f"slots?{DAY}&service=osteo&colour=red", "colour"),
        (f"slots?{DAY}&service=osteo&answers=%7B", "answers"),
        (f"slots?{DAY}&service=osteo&answers=null", "answers"),
        (f"slots?{DAY}&service=osteo&answers={'[' * 3000}", "answers"),
        ("slots?service=osteo&from=0001-01-01&to=2027-03-04", "from"),
        ("slots?service=osteo&from=2027-03-04&to=9999-12-31", "to"),
        ("slots?service=osteo&from=2027-03-04&to=2027-03-03", "to"),
        ("slots?service=osteo&from=20270304&to=2027-03-04", "from"),
        ("bookings?from=2027-03-04&to=2027-03-03", "to"),
        ("bookings?from=", "from"),
        ("bookings?status=lost", "status"),
        ("bookings?limit=0", "limit"),
        (f"bookings?limit={'9' * 5000}", "limit"),
        ("bookings?updated_since=2027-03-04T14:00:00", "updated_since"),
        ("bookings?updated_since=2027-03-04 14:00", "updated_since"),
        ("bookings?" + "a&" * 1001, "non_field_errors"),
    ):
        assert invalid_fields(staff.get(query)) == [field], query[:80]


def test_the_first_and_last_years_allowed_break_nothing(api):
    staff = api.as_staff()
    override = {"reason": "Archive", "rules": ["hours", "grid", "notice", "horizon"]}
    for day in ("1972-01-01", "2998-12-31"):
        assert api.starts_on(day) == []
        ok(staff.get(f"bookings?from={day}&to={day}"))
        assert ok(api.post("offers", {"service": "osteo", "wish": {"from": day, "to": day}})) == {"slots": []}
        problem(api.book(f"{day} 10:00"), 422, "not_bookable")
        staff.booked(f"{day} 10:00", override=override)


def test_null_stands_for_an_optional_key_left_out(api):
    api.booked(THURSDAY, technician=None, address=None, answers=None, customer={**ALICE, "email": None})


def test_odd_idempotency_keys_are_refused_and_plain_ones_taken(api):
    for key in ("", "k" * 256, "clé", "a\x00b", "a\tb"):
        assert invalid_fields(api.book(THURSDAY, {"Idempotency-Key": key})) == ["Idempotency-Key"]

    api.booked(THURSDAY, headers={"Idempotency-Key": "\"'; %s {} --".ljust(255, "k")})


def test_odd_secrets_and_identifiers_find_nothing(api):
    for secret in ("a\x00b", "é", "crk_", "x" * 5000, "two words"):
        problem(api.bearing(secret).get("bookings/X"), 401, "unauthorized")
        for header in ("Hold-Token", "Verification-Token"):
            problem(api.book(THURSDAY, {header: secret}), 401, "unauthorized")
    staff = api.as_staff()
    for collection in ("bookings", "series", "waitlist", "visits"):
        for reference in ("%00", "%ED%A0%80", "x" * 3000):
            problem(staff.get(f"{collection}/{reference}"), 404, "not_found")
    ok(api.get("services", headers={"Authorization": "Basic cHJveHk6b25seQ=="}))


def test_a_body_may_be_64_kb_and_no_more(api):
    body = json.dumps({"service": "osteo"})

    ok(api.send("POST", "quotes", body.ljust(65_536)))
    problem(api.send("POST", "quotes", body.ljust(65_537)), 413, "too_large")


def test_a_chunked_body_is_read_within_the_same_limit(api):
    def chunked(body, **server):
        environ = {"CONTENT_LENGTH": "", "wsgi.input": io.BytesIO(body), **server}
        return api.send("POST", "quotes", b"-", {"Transfer-Encoding": "chunked"}, **environ)

    gunicorn = {"wsgi.input_terminated": True}
    assert ok(chunked(b'{"service": "osteo"}', **gunicorn))["price"] == "65.00"
    problem(chunked(b" " * 70_000, **gunicorn), 413, "too_large")
    assert "Content-Length" in problem(chunked(b"{}"), 400, "invalid")["detail"]


@pytest.mark.parametrize("body", [b"zz\r\nabc\r\n", b"2\r\n{}XX0\r\n\r\n", b"9\r\n{}"])
def test_broken_chunks_are_refused(api, body):
    environ = {"CONTENT_LENGTH": "", "wsgi.input_terminated": True}
    environ["wsgi.input"] = Body(ChunkedReader(None, IterUnreader([body])))

    assert invalid_fields(api.send("POST", "quotes", b"-", **environ)) == ["non_field_errors"]


def test_a_form_may_leave_the_technician_and_the_postcode_blank(api):
    assert ok(api.get(f"slots?{DAY}&service=osteo&technician=&postcode="))["slots"]


def test_wrong_paths_methods_and_media_types_get_problems(api):
    for path in ("/api/", "/api/v2/tilleuls/services", "/api/v1/nobody/services", "services/", "nothing"):
        problem(api.get(path), 404, "not_found")
    problem(api.post("nothing"), 404, "not_found")
    for method in ("PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "PARSE"):
        response = api.send(method, "bookings")
        problem(response, 405, "method_not_allowed")
        assert response["Allow"] == "GET, HEAD, POST"
    form = api.send("POST", "quotes", "service=osteo", content_type="application/x-www-form-urlencoded")
    problem(form, 415, "unsupported_media_type")
    ok(api.send("POST", "quotes", '{"service": "osteo"}', {"Accept": "text/html"}, "Application/JSON; charset=utf-8"))
    assert Client().head("/api/v1/tilleuls/services").status_code == 200


def test_errors_come_in_the_promised_order(api, settings):
    booking = api.booked(THURSDAY)
    api.booked("2027-03-04 15:00")
    own, path = api.bearing(booking["token"]), f"bookings/{booking['reference']}/reschedule"
    taken_and_off_grid = {"start": api.at("2027-03-04 15:10")}

    problem(own.post(path, {"start": api.at("2027-03-04 15:00")}), 409, "slot_taken")
    problem(own.post(path, taken_and_off_grid), 422, "not_bookable")
    problem(own.post(path, {**taken_and_off_grid, "technician": "nobody"}), 400, "invalid")
    problem(api.as_staff().send("POST", "bookings/MISSING/reschedule", "{"), 404, "not_found")
    problem(api.send("POST", path, "{"), 401, "unauthorized")
    settings.RATE_LIMITS, settings.ALLOWANCES = True, {"bookings": (0, 0, timedelta(seconds=7))}
    limited = api.send("POST", path, "{")
    problem(limited, 429, "rate_limited")
    assert limited["Retry-After"] == "7"
    problem(api.bearing("wrong").send("POST", path, "{"), 429, "rate_limited")
    problem(api.send("POST", path, "{" * 70_000), 413, "too_large")


@pytest.mark.parametrize(
    ("accept_language", "language", "name", "message"),
    [
        ("", "fr", "Ostéopathie", "Ce champ n’existe pas."),
        ("de, *;q=0.5", "fr", "Ostéopathie", "Ce champ n’existe pas."),
        ("en;q=0, ;;;", "fr", "Ostéopathie", "Ce champ n’existe pas."),
        ("de, fr;q=0.2, en-GB;q=0.8", "en", "Osteopathy", "There is no such field."),
    ],
)
def test_replies_are_in_the_language_asked_or_the_business_own(api, accept_language, language, name, message):
    headers = {"Accept-Language": accept_language}

    services = api.get("services", headers=headers)
    refusal = api.post("quotes", {"service": "osteo", "x": 1}, headers)

    assert (services["Content-Language"], ok(services)["results"][-1]["name"]) == (language, name)
    assert refusal.json()["errors"] == {"x": [message]}
