import pytest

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
