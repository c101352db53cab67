from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from bookings.orders import Order
from bookings.queries.bookings import get_booking
from tests.cast import BRUNO, at, book_at, workshop
from tests.office import sign_in
from tests.server import wait_until

pytestmark = pytest.mark.usefixtures("transactional_db", "clock")


@pytest.fixture
def business():
    return workshop(technicians=["ana", "ben"])


@pytest.fixture
def booking(business):
    return book_at(business, "2027-03-04 09:00", Order("visit", technician="ana"))


@pytest.fixture
def board(page, live_server, business, booking):
    sign_in(page, live_server, business, "office")
    page.goto(f"{live_server.url}/admin/board/?date=2027-03-04")
    return page


def point(page, technician, hour):
    """The board runs from 07:00 to 19:00."""
    box = page.locator(f"[data-lane='technician:{technician}']").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] * (hour - 7) / 12


def drag(page, source, target):
    page.mouse.move(*point(page, *source))
    page.mouse.down()
    page.mouse.move(*point(page, *target), steps=3)


def refresh(page):
    with page.expect_response(lambda response: "part=grid" in response.url) as answer:
        page.evaluate("dispatchEvent(new Event('online'))")
    answer.value.finished()


def test_a_visit_is_dragged_refused_then_moved_by_keyboard(board, business, booking):
    book_at(business, "2027-03-04 12:00", Order("visit", technician="ben"), BRUNO)
    alice = board.get_by_role("button", name="Alice Martin")
    move = board.get_by_role("button", name="Move", exact=True)

    drag(board, ("ana", 9.5), ("ben", 12.4))
    refresh(board)
    expect(board.locator(".ghost")).to_contain_text("12:00")
    board.mouse.up()
    move.click()
    expect(board.get_by_role("alert")).to_contain_text("Ben is taken from 12:00 to 13:00")
    expect(board.locator(".ghost")).to_have_count(0)
    board.keyboard.press("Escape")
    expect(board.get_by_role("button", name="Bruno Petit")).to_be_visible()
    expect(alice).to_be_focused()

    for key in ("Shift+ArrowRight", "Shift+ArrowDown", "Enter"):
        board.keyboard.press(key)
    expect(move).to_be_focused()
    board.keyboard.press("Enter")
    expect(board.locator("[data-lane='technician:ben'] .b-visit:not(.ghost)").first).to_contain_text(
        "09:30Alice Martin"
    )
    expect(alice).to_be_focused()
    wait_until(lambda: get_booking(business.id, booking.reference).sequence)
    after = get_booking(business.id, booking.reference)
    assert (after.start, after.crew) == (at(business, "2027-03-04 09:30"), ("ben",))


def test_the_board_refreshes_in_place_and_books_at_a_click(page, live_server, business, booking):
    sign_in(page, live_server, business, "office")
    page.clock.install()
    page.goto(f"{live_server.url}/admin/board/?date=2027-03-04")
    alice, grid = page.get_by_role("button", name="Alice Martin"), page.locator("#board-grid")
    alice.focus()
    grid.evaluate("grid => grid.scrollTop = 90")

    book_at(business, "2027-03-04 12:00", contact=BRUNO)
    page.clock.fast_forward(15_000)

    expect(page.get_by_role("button", name="Bruno Petit")).to_be_visible()
    expect(alice).to_be_focused()
    assert grid.evaluate("grid => grid.scrollTop") == 90
    page.mouse.click(*point(page, "ben", 10.7))
    expect(page.get_by_role("heading", name="New booking")).to_be_visible()
    query = parse_qs(urlsplit(page.url).query)
    assert (query["start"], query["technician"]) == (["2027-03-04T09:30:00.000Z"], ["ben"])


def test_a_visit_is_dragged_to_another_day_of_the_week(board, business, booking):
    board.get_by_role("link", name="Week", exact=True).click()
    friday = board.locator("[data-lane='technician:ben'][data-day='2027-03-05']")
    board.wait_for_url("**view=week**")
    board.get_by_role("button", name="Alice Martin").drag_to(friday)
    board.get_by_role("button", name="Move", exact=True).click()

    expect(friday.locator(".b-visit:not(.ghost)")).to_contain_text("09:00Alice Martin")
    # The board shows the move before the server has answered.
    wait_until(lambda: get_booking(business.id, booking.reference).start == at(business, "2027-03-05 09:00"))


def test_a_technician_works_through_a_visit_on_a_phone(page, live_server, business, booking, clock):
    clock.move_to(booking.start)
    sign_in(page, live_server, business, "technician", technician="ana")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{live_server.url}/admin/")

    page.get_by_role("button", name="Started").click()
    expect(page.get_by_role("article")).to_contain_text("In progress")
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_role("article")).to_contain_text("Completed")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
