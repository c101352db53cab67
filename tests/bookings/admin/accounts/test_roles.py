"""The office role has the board, bookings and customers. A manager has the catalogue and the figures too."""

import re

import pytest
from django.test import Client

from bookings.admin.frame import Section, site
from tests import cast
from tests.office import office_client

MANAGED = [
    "service/",
    "service/add/",
    "technician/",
    "question/add/",
    "room/",
    "postcode/",
    "faq/",
    "documents/",
    "import/",
    "reports/",
    "reports/sent/",
    "payments/",
    "analyst/",
    "analyst/log/",
    "review/",
    "simulator/",
    "audit/",
]
OF_THE_DESK = ["board/", "day/", "book/", "booking/", "customer/", "inbox/", "unpaid/", "reports/schedule/"]


@pytest.fixture
def firm(db, clock):
    return cast.workshop()


def test_only_a_manager_opens_the_catalogue_and_the_figures(firm):
    office, manager = office_client(firm, "office"), office_client(firm, "manager")

    def statuses(path):
        return office.get(f"/admin/{path}").status_code, manager.get(f"/admin/{path}").status_code

    assert {path: found for path in MANAGED if (found := statuses(path))[0] != 403 or found[1] == 403} == {}
    assert {path: found for path in OF_THE_DESK if (found := statuses(path)) != (200, 200)} == {}
    assert office.post("/admin/payments/export/").status_code == 403
    assert office.get(f"/admin/calendars/{firm.technicians[0].id}/").status_code == 404
    assert manager.get("/admin/members/").status_code == 403


def test_the_office_is_shown_no_revenue_and_no_link_that_it_cannot_follow(firm):
    booking, office = cast.book_at(firm, "2027-03-01 09:00"), office_client(firm, "office")
    home = office.get("/admin/")

    assert "Value of the day" in office_client(firm, "manager").get("/admin/").text
    assert "Value of the day" not in home.text
    menu = {group.section: [link.url for link in group.links] for group in site.menu(home.wsgi_request)}
    assert (menu[Section.RECORDS], {Section.CATALOGUE, Section.SETTINGS} & menu.keys()) == (["/admin/unpaid/"], set())
    pages = [*OF_THE_DESK, f"booking/{booking.reference}/", f"customer/{booking.contact.customer_id}/"]
    links = {url for path in pages for url in re.findall(r'href="(/admin/[^"?#]*)', office.get(f"/admin/{path}").text)}
    assert [url for url in links if office.get(url).status_code == 403] == []


@pytest.mark.parametrize(("role", "status"), [("office", 403), ("manager", 400)])
def test_a_personal_token_asks_the_analyst_only_for_a_manager(firm, role, status):
    secret = office_client(firm, role).post("/admin/account/tokens/", {"name": "Mine"}).context["secret"]
    api = Client(headers={"Authorization": f"Bearer {secret}"})

    assert api.get("/api/v1/workshop/bookings").status_code == 200
    assert api.post("/api/v1/workshop/ask", {}, content_type="application/json").status_code == status
