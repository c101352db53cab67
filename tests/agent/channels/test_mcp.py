"""Through the SDK's own client. Over HTTP, Django's test client carries its requests."""

import os
import sys
from datetime import timedelta
from functools import partial

import anyio
import httpx2
import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.test import Client as Browser
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from agent.channels.models import Proposal
from bookings.actions.api_keys import create_api_key, revoke_api_key
from bookings.actions.reschedule import reschedule
from bookings.models import ApiKey
from bookings.orders import Move
from bookings.outbox.jobs import run_due_jobs
from tests import cast
from tests.office import member

from .conftest import stored

THURSDAY = "2027-03-04T10:00:00+01:00"
OSTEO = {"service": "osteo", "start": THURSDAY, "customer": {"name": "Alice Martin", "phone": "06 12 34 56 78"}}


class Refused(Exception):
    pass


def key_of(business, **options):
    return create_api_key(business_id=business.id, actor=cast.STAFF, **options)


def unwrapped(result):
    if result.is_error:
        raise Refused(result.content[0].text)
    return result.structured_content


def call_tool(slug, key, name, /, mode="auto", **arguments):
    def carry(request):
        headers = {name: value for name, value in request.headers.items() if not name.startswith("content-")}
        reply = Browser().generic(
            request.method, request.url.path, request.content, "application/json", headers=headers
        )
        return httpx2.Response(reply.status_code, headers=dict(reply.headers), content=reply.content)

    async def session():
        transport = httpx2.MockTransport(sync_to_async(carry))
        async with (
            httpx2.AsyncClient(transport=transport, headers={"Authorization": f"Bearer {key}"}) as http,
            Client(streamable_http_client(f"http://testserver/mcp/{slug}", http_client=http), mode=mode) as client,
        ):
            return await client.call_tool(name, arguments)

    return unwrapped(async_to_sync(session)())


@pytest.fixture
def call(clinic, clock):
    return partial(call_tool, clinic.slug, key_of(clinic))


def test_a_client_quotes_searches_books_moves_and_cancels(cleaners, clock):
    call = partial(call_tool, cleaners.slug, key_of(cleaners))
    order = {"service": "sofa", "answers": {"seats": 3}, "address": {"line": "12 Marigold Way", "postcode": "78704"}}
    assert "sofa" in [service["key"] for service in call("list_services", mode="legacy")["services"]]
    price = call("get_quote", **order)["price"]
    start = call("search_slots", first_day="2027-03-08", **order)["slots"][0]["start"]

    prepared = call("prepare_booking", start=start, customer={"name": "Joy", "email": "joy@example.com"}, **order)
    assert price in prepared["summary"]
    assert stored(cleaners) == []
    booking = call("confirm", proposal=prepared["proposal"])
    assert (booking["start"], booking["price"], stored(cleaners)[0].channel) == (start, price, "mcp")
    assert stored(cleaners)[0].token not in str(booking)

    mine = {"reference": booking["reference"]}
    later = call("search_slots", first_day="2027-03-10", **mine)["slots"][0]["start"]
    assert call("confirm", proposal=call("prepare_move", start=later, **mine)["proposal"])["start"] == later
    call("confirm", proposal=call("prepare_cancellation", **mine)["proposal"])
    assert call("get_booking", **mine)["status"] == "cancelled"


def test_confirm_is_idempotent_expires_and_stays_in_its_business(clinic, cleaners, call, clock):
    used, left = (call("prepare_booking", **OSTEO)["proposal"] for _ in range(2))
    with pytest.raises(Refused, match="not_found"):
        call_tool(cleaners.slug, key_of(cleaners), "confirm", proposal=used)
    booking = call("confirm", proposal=used)
    with pytest.raises(Refused, match="not_found"):
        call_tool(cleaners.slug, key_of(cleaners), "prepare_cancellation", reference=booking["reference"])

    clock.shift(timedelta(minutes=16))
    with pytest.raises(Refused, match="expiré"):
        call("confirm", proposal=left)
    run_due_jobs()
    assert stored(clinic, Proposal) == []
    assert call("confirm", proposal=used) == booking
    assert len(stored(clinic)) == 1


def test_confirm_refuses_terms_that_have_changed(clinic, call):
    booking = cast.book_at(clinic, "2027-03-11 10:00")
    to_book = call("prepare_booking", **OSTEO)["proposal"]
    to_cancel = call("prepare_cancellation", reference=booking.reference)["proposal"]
    dearer = cast.demo_data("tilleuls")
    next(service for service in dearer["services"] if service["key"] == "osteo")["price"] = "70.00"
    cast.load(dearer)
    later = cast.at(clinic, "2027-03-18 10:00")
    reschedule(business_id=clinic.id, actor=cast.STAFF, move=Move(booking.reference), start=later)

    for proposal, code in ((to_book, "price_changed"), (to_cancel, "not_bookable")):
        with pytest.raises(Refused, match=code):
            call("confirm", proposal=proposal)
    assert [each.status for each in stored(clinic)] == ["confirmed"]


def test_staff_s_exemptions_and_bad_input_get_no_way_in(clinic, call, clock):
    reference = cast.book_at(clinic, "2027-03-04 10:00").reference
    clock.move_to(cast.at(clinic, "2027-03-04 08:00"))
    good = OSTEO | {"start": "2027-03-11T10:00:00+01:00"}
    cases = [
        ("prepare_move", {"reference": reference, "start": good["start"]}, "not_bookable"),
        ("prepare_booking", good | {"override": {"price": "0", "reason": "x"}}, "override"),
        ("prepare_booking", good | {"start": "2027-03-11T03:00:00+01:00"}, "slot_taken"),
        ("prepare_booking", good | {"start": "2027-03-11T10:00:00"}, "start"),
        ("prepare_booking", good | {"customer": {"name": "A", "phone": "06 12"}}, "customer.phone"),
        ("search_slots", {"first_day": "9999-12-31", "service": "osteo"}, "first_day"),
        ("get_booking", {"reference": "\x00"}, "not_found"),
        ("confirm", {"proposal": "\x00"}, "not_found"),
    ]
    for name, arguments, cause in cases:
        with pytest.raises(Refused, match=cause):
            call(name, **arguments)


def test_only_a_staff_key_of_that_business_is_admitted(clinic, cleaners, clock):
    revoked = key_of(clinic)
    revoke_api_key(business_id=clinic.id, actor=cast.STAFF, api_key_id=stored(clinic, ApiKey)[0].pk)
    personal = key_of(clinic, member_id=member(clinic, "technician", technician=clinic.technicians[0].key).pk)

    def status(key, body='{"jsonrpc": "2.0", "id": 1, "method": "ping"}', **headers):
        headers |= {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
        return Browser().post("/mcp/tilleuls", body, "application/json", headers=headers).status_code

    token, good = cast.book_at(clinic, "2027-03-04 10:00").token, key_of(clinic)
    assert [status(key) for key in ("", revoked, key_of(cleaners), token, personal, good)] == [401] * 4 + [403, 200]
    assert [status(good, Origin="https://elsewhere.example"), status(good, "{"), status(good, " " * 70_000)] == [
        403,
        400,
        413,
    ]


@pytest.mark.django_db(transaction=True)
def test_the_command_serves_stdio_until_its_key_is_revoked(clinic, tmp_path):
    database_url = "postgres://{USER}@/{HOST}/{NAME}".format(**settings.DATABASES["default"])
    given = {"DATABASE_URL": database_url, "CRENEAU_HOME": str(tmp_path), "CRENEAU_API_KEY": key_of(clinic)}
    command = StdioServerParameters(
        command=sys.executable,
        args=[str(settings.BASE_DIR / "manage.py"), "mcp", "tilleuls"],
        env={"PATH": os.environ["PATH"], "CRENEAU_ENCODER": "off", **given},
    )
    revoke = partial(revoke_api_key, business_id=clinic.id, actor=cast.STAFF, api_key_id=stored(clinic, ApiKey)[0].pk)

    async def session():
        with anyio.fail_after(120):
            async with Client(command) as client:

                async def call(name, **arguments):
                    return unwrapped(await client.call_tool(name, arguments))

                found = await call("search_slots", service="osteo", first_day=(await call("list_services"))["today"])
                prepared = await call("prepare_booking", **OSTEO | {"start": found["slots"][-1]["start"]})
                await call("confirm", proposal=prepared["proposal"])
                await sync_to_async(revoke)()
                return await client.call_tool("list_services", {})

    assert "unauthorized" in async_to_sync(session)().content[0].text
    assert len(stored(clinic)) == 1
