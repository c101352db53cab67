import pytest
from django.test import Client

from bookings.models import Address
from bookings.orders import Order
from bookings.queries.bookings import get_booking
from bookings.tenancy import scope
from tests.cast import BRUNO, SOFA, at, book_at, workshop
from tests.office import office_client

pytestmark = pytest.mark.usefixtures("clock", "businesses")

PAGES = ["/admin/day/?date=2027-03-04", "/admin/day/sheet/?date=2027-03-04"]


@pytest.fixture
def visits(cleaners):
    """Alice is Maya's, and Bruno is Diego's."""
    alice = book_at(cleaners, "2027-03-04 09:00", Order("sofa", SOFA.answers, SOFA.address, "maya"))
    bruno = book_at(cleaners, "2027-03-04 09:00", Order("sofa", SOFA.answers, SOFA.address, "diego"), BRUNO)
    with scope(cleaners.id):
        Address.objects.filter(customer_id=alice.contact.customer_id).update(access_notes="Key under the pot")
    return alice, bruno


@pytest.mark.parametrize("url", PAGES)
def test_a_technician_sees_their_own_visits_only(cleaners, visits, url):
    maya = office_client(cleaners, "technician", technician="maya")
    page = maya.get(url).text

    assert all(text in page for text in ("Alice Martin", "12 Marigold Way", "Key under the pot"))
    assert "Bruno" not in page
    assert maya.get(f"{url}&technician=diego").status_code == 404
    assert "Marigold" not in office_client(cleaners, "technician").get(url).text


@pytest.mark.parametrize("url", PAGES)
def test_the_office_opens_anyones_day(cleaners, clinic, visits, url):
    assert "Bruno" in office_client(cleaners, "office").get(f"{url}&technician=diego").text
    assert office_client(clinic).get(f"{url}&technician=diego").status_code == 404


def test_the_office_prints_a_sheet_for_each_person_with_a_visit(cleaners, visits):
    sheets = office_client(cleaners, "office").get(PAGES[1]).context["sheets"]
    assert [(technician.key, len(stops)) for technician, stops in sheets] == [("maya", 1), ("diego", 1)]


def test_every_member_of_a_crew_has_the_visit_and_records_its_progress(clock):
    business = workshop(technicians=["ana", "ben"], service={"crew": 2})
    booking = book_at(business, "2027-03-04 09:00")
    clock.move_to(at(business, "2027-03-04 09:20"))
    ben = office_client(business, "technician", technician="ben")

    page = ben.post(f"/admin/day/visit/{booking.reference}/", {"step": "no_show"}, follow=True)

    assert "Alice Martin" in page.text
    assert get_booking(business.id, booking.reference).status == "no_show"


def test_progress_is_refused_on_anyone_elses_visit(cleaners, clinic, visits, clock):
    clock.move_to(visits[1].start)
    url = f"/admin/day/visit/{visits[1].reference}/"
    maya = office_client(cleaners, "technician", technician="maya")
    for client in (maya, office_client(cleaners, "technician"), office_client(clinic)):
        assert client.post(url, {"step": "completed"}).status_code == 404
    assert get_booking(cleaners.id, visits[1].reference).status == "confirmed"


def test_a_refused_step_says_why(cleaners, visits):
    maya, url = office_client(cleaners, "technician", technician="maya"), f"/admin/day/visit/{visits[0].reference}/"
    assert "too early" in maya.post(url, {"step": "completed"}, follow=True).text
    assert maya.post(url, {"step": "flown"}).status_code == 400


@pytest.mark.parametrize("url", PAGES)
def test_the_day_shows_all_that_was_agreed_whatever_became_of_the_catalogue(url):
    oven = {"key": "x1", "name": "Inside the oven", "price": "20"}
    questions = [
        {"key": "lift", "type": "yes_no", "ask": "Is there a lift?"},
        {"key": "windows", "type": "number", "ask": "How many windows?", "price_each": "5"},
        {"key": "floor", "type": "one_of", "ask": "Floor", "options": [{"key": "second", "name": "2"}]},
        {"key": "extras", "type": "any_of", "ask": "Anything else?", "options": [oven]},
    ]
    shop = workshop(service={"questions": questions})
    answers = {"lift": False, "windows": 1, "floor": "second", "extras": ["x1"]}
    booking = book_at(shop, "2027-03-04 09:00", Order("visit", answers))

    shop = workshop(service={"questions": questions[:2]}, currency="USD")

    shown = ["Is there a lift? No", "How many windows? 1", "Floor: 2", "Inside the oven", "€75.00"]
    technician = office_client(shop, "technician", technician="ana").get(url).text
    customer = Client().get(f"/workshop/booking/{booking.reference}/{booking.token}/").text
    assert [text for text in shown if text not in technician or text not in customer] == []
    assert "$75" not in technician
