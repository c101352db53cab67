"""Double clicks, two tabs and the Back button."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bookings.orders import Order
from bookings.queries.bookings import get_booking
from tests import cast
from tests.office import sign_in

pytestmark = pytest.mark.usefixtures("transactional_db", "clock")


def test_a_double_click_swaps_once_and_so_does_going_back(page, live_server):
    shop = cast.workshop()
    first, second = cast.book_at(shop, "2027-03-04 10:00"), cast.book_at(shop, "2027-03-04 14:00", contact=cast.BRUNO)
    sign_in(page, live_server, shop)
    page.goto(f"{live_server.url}/admin/booking/{first.reference}/swap/")

    page.get_by_label("Bruno Petit").check()
    page.get_by_role("button", name="Swap").dblclick()

    expect(page.get_by_text("The two visits have swapped.")).to_have_count(1)
    page.go_back()
    expect(page.locator(".o-summary")).to_contain_text("14:00")
    assert get_booking(shop.id, first.reference).start == second.start


def test_two_tabs_edit_one_customer_and_both_changes_stay(page, live_server, cleaners):
    customer = cast.book_at(cleaners, "2027-03-04 14:00").contact.customer_id
    url = f"{live_server.url}/admin/customer/{customer}/change/"
    sign_in(page, live_server, cleaners)
    other = page.context.browser.new_page(locale="en-GB")
    sign_in(other, live_server, cleaners, "office")
    for tab in (page, other):
        tab.goto(url)
    other.locator("#id_notes").fill("Has a dog.")
    other.get_by_role("button", name="Save", exact=True).click()
    expect(other.get_by_text("Saved:")).to_be_visible()

    page.locator("#id_addresses-0-access_notes").fill("Gate 4411")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Notes is now “Has a dog.”")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()

    for words in ("Saved:", "Has a dog.", "Gate 4411"):
        expect(page.get_by_text(words)).to_be_visible()


def test_picking_the_caller_last_keeps_the_job_and_an_exception_widens_the_times(page, live_server, cleaners):
    cast.book_at(cleaners, "2027-03-04 14:00", replace(cast.SOFA, technician="maya"))
    sign_in(page, live_server, cleaners, "office")
    page.goto(f"{live_server.url}/admin/book/?start=2027-03-04T14:00")
    service = page.get_by_label("Service", exact=True).input_value()

    page.get_by_label("Street address").fill("9 New Road")
    page.get_by_label("Name").press_sequentially("alice")
    page.get_by_role("button", name="Alice Martin").click()

    expect(page.locator("#region-times")).to_contain_text("Alice Martin already has a visit then")
    expect(page.get_by_label("Street address")).to_have_value("9 New Road")
    expect(page.get_by_label("Service", exact=True)).to_have_value(service)
    page.get_by_text("Make an exception").click()
    page.get_by_label("Outside working hours").check()
    expect(page.locator("#region-times").get_by_role("button", name="9:00 PM")).to_be_visible()


def test_a_stranded_visit_is_marked_on_the_board_and_can_be_kept(page, live_server):
    shop = cast.workshop(technicians=("ana", "bob"))
    for day, hour, contact in (("01", 17, cast.ALICE), ("01", 10, cast.BRUNO), ("02", 17, cast.BRUNO)):
        cast.book_at(shop, f"2027-03-{day} {hour}:00", Order("visit", technician="ana"), contact)
    cast.workshop(technicians=("ana", "bob"), hours=["08:00-17:00"])
    sign_in(page, live_server, shop)
    page.goto(f"{live_server.url}/admin/board/")

    page.locator("button.b-visit.stranded").click()
    expect(page.get_by_role("dialog")).to_contain_text("outside the working hours of Ana")
    page.get_by_role("link", name="See the proposal").click()
    page.get_by_label("Bruno Petit").uncheck()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Keep as it is").first.click()

    expect(page.locator(".o-proposal")).to_have_count(1)
    expect(page.get_by_label("Bruno Petit")).not_to_be_checked()
