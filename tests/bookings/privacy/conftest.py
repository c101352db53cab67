from decimal import Decimal
from io import BytesIO

import pytest
from django.core.management import call_command
from django.test import Client

from agent.conversations import start_conversation, take_turn
from bookings.actions.absences import add_time_off
from bookings.actions.payments import record_payment
from bookings.actions.series import book_series
from bookings.actions.verification import request_code
from bookings.actions.waitlist import join_waitlist
from bookings.actors import Channel
from bookings.contacts import Contact, PostalAddress
from bookings.geo.geocoding import address_digest
from bookings.imports.columns import Kind
from bookings.imports.uploads import store_upload
from bookings.models import Booking, Customer, GeocodedAddress, RoutedLeg
from bookings.models.messages import OptOut
from bookings.orders import Order
from bookings.outbox.jobs import run_due_jobs
from bookings.queries.series import Schedule
from bookings.scheduling.recurrence import Recurrence
from bookings.scheduling.wishes import Wish
from bookings.tenancy import scope
from tests import cast

ZELIE = Contact("Zélie Quarnstrom", "+33199004242", "zq.private@example.org")
HOME = PostalAddress("17 impasse Xylophone", "75001", "Paris")
HER_TRACES = r"Z[ée]lie|Quarnstr|99\W?00\W?42\W?42|zq\.private|Xylophone|lumbago|48\.861234|" + address_digest(HOME)


def chat(business, *texts, **options):
    conversation = start_conversation(business, language="en", **options)
    return [take_turn(business.id, conversation.id, text=text) for text in texts]


@pytest.fixture
def firm(clock, clinic):
    postcodes = [{"code": "75001", "lat": 48.86, "lon": 2.34}]
    return cast.workshop(service={"at_customer": True}, travel={"postcodes": postcodes})


@pytest.fixture
def zelie(firm, settings, tmp_path):
    """Her id, after her details have come in by every way that there is."""
    staff, order = {"business_id": firm.id, "actor": cast.STAFF}, Order("visit", address=HOME, notes="lumbago")
    # The answer is cached, so the geocoder is never asked.
    settings.GEOCODER_URL = "http://127.0.0.1:9"
    with scope(firm.id):
        GeocodedAddress.objects.create(digest=address_digest(HOME), lat=48.861234, lon=2.34)
        RoutedLeg.objects.create(from_lat=48.861234, from_lon=2.34, to_lat=48.86, to_lon=2.34, minutes=2)
        OptOut.objects.create(phone=ZELIE.phone)
    visit = cast.book_at(firm, "2027-03-01 09:00", order, ZELIE, cast.STAFF, idempotency_key="once")
    settings.GEOCODER_URL = ""

    customer = {"name": ZELIE.name, "phone": ZELIE.phone, "email": ZELIE.email}
    body = {"service": "visit", "start": "2027-03-02T09:00:00+01:00", "address": vars(HOME), "customer": customer}
    assert (
        Client().post("/api/v1/workshop/bookings", body, content_type="application/json").status_code == 201
    )
    schedule = Schedule(cast.at(firm, "2027-03-03 09:00"), Recurrence(count=2))
    book_series(**staff, order=order, schedule=schedule, contact=ZELIE)
    join_waitlist(**staff, order=order, wish=Wish(), contact=ZELIE)
    record_payment(**staff, reference=visit.reference, amount=Decimal(50), method="cash", note="lumbago")
    request_code(business_id=firm.id, actor=cast.CUSTOMER, contact=ZELIE.email)

    sheet = tmp_path / "bookings.csv"
    sheet.write_text(f"name,email,service,technician,start\n{ZELIE.name},{ZELIE.email},visit,ana,2027-02-01 09:00\n")
    call_command("import", "workshop", "bookings", str(sheet))
    store_upload(**staff, kind=Kind.BOOKINGS, file=BytesIO(sheet.read_bytes()), name="Zélie Quarnstrom.csv")

    said = ("a visit on Friday at 15:00", str(HOME), "1", "my name is Zelie Quarnstrom, 01 99 00 42 42", ZELIE.email)
    chat(firm, *said, "yes")
    chat(firm, "My name is ZELIE QUARNSTROM and I have lumbago")
    chat(firm, "lumbago again", channel=Channel.SMS, sender=ZELIE.phone)
    chat(firm, "Bruno here, can I book a visit?")

    elsewhere = Order("visit", address=PostalAddress("2 rue Basse", "75001"), notes="Key at 01.99.00.42.42, ring twice")
    cast.book_at(firm, "2027-03-04 09:00", elsewhere, cast.BRUNO)
    away = {"start": cast.at(firm, "2027-04-01 09:00"), "end": cast.at(firm, "2027-04-01 10:00")}
    add_time_off(**staff, technician="ana", reason="Quote for Quarnstrom, Zélie", **away)
    run_due_jobs()
    with scope(firm.id):
        Customer.objects.filter(pk=visit.contact.customer_id).update(notes="lumbago")
        channels = Booking.objects.filter(customer_id=visit.contact.customer_id).values_list("channel", flat=True)
        assert set(channels) == {"admin", "api", "import", "chat"}
    return visit.contact.customer_id
