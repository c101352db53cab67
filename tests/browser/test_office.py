from dataclasses import replace

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from bookings.contacts import Contact
from bookings.queries.bookings import get_booking
from bookings.queries.catalogue import catalogue_of
from tests import cast
from tests.office import member, sign_in

pytestmark = pytest.mark.usefixtures("transactional_db", "clock")


def test_a_receptionist_finds_a_caller_and_books_a_series_around_a_clash(page, live_server, cleaners):
    caller = Contact("Éloïse Roux", "+15125550111")
    known = cast.book_at(cleaners, "2027-03-15 08:00", replace(cast.SOFA, technician="maya"), caller, cast.STAFF)
    sign_in(page, live_server, cleaners, "office")
    page.goto(f"{live_server.url}/admin/book/")

    page.get_by_label("Name").press_sequentially("eloi")
    page.get_by_role("button", name="Éloïse Roux").click()
    expect(page.get_by_label("Street address")).to_have_value("12 Marigold Way")
    page.get_by_label("How many seats").fill("4")
    expect(page.locator("#region-price")).to_contain_text("$117.00")
    page.get_by_label("Day", exact=True).fill("2027-03-08")
    page.locator("#region-times").get_by_role("button", name="8:00 AM").click()
    page.get_by_label("Repeat").select_option("week")
    page.get_by_label("Number of visits").fill("3")
    expect(page.locator("#region-dates")).to_contain_text("3 visits · 2 dates are free")
    page.get_by_label("Skip this date").check()
    page.get_by_role("button", name="Book it").click()

    expect(page.get_by_text("The visits are booked.")).to_be_visible()
    expect(page.locator(".o-list b")).to_have_text(["Monday, March 8 at 8:00 AM", "Monday, March 22 at 8:00 AM"])
    assert page.locator(f'a[href="/admin/customer/{known.contact.customer_id}/"]').count() == 1


def test_a_member_signs_in_in_french_moves_a_visit_to_a_best_slot_and_cancels_it(page, live_server, clinic):
    booking = cast.book_at(clinic, "2027-03-04 14:00")
    member(clinic, user=User.objects.create_user("lea", password="a long phrase"))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{live_server.url}/admin/booking/{booking.reference}/view/")

    page.get_by_role("button", name="Français").click()
    page.locator("[name=username]").fill("lea")
    page.get_by_label("Mot de passe").fill("a long phrase")
    page.get_by_role("button", name="Se connecter").click()
    page.get_by_role("link", name="Déplacer").click()
    slot = page.locator("#region-best button").first
    chosen = slot.get_attribute("data-slot")
    slot.click()
    page.get_by_role("button", name="Déplacer le rendez-vous").click()
    page.get_by_role("link", name="Annuler le rendez-vous").click()
    page.get_by_role("button", name="Annuler le rendez-vous").click()

    expect(page.get_by_text("Le rendez-vous est annulé.")).to_be_visible()
    after = get_booking(clinic.id, booking.reference)
    assert (after.start.isoformat(), after.status) == (chosen, "cancelled")


def test_an_owner_adds_a_question_with_an_option_to_a_service(page, live_server, clinic):
    sign_in(page, live_server, clinic)
    page.goto(f"{live_server.url}/admin/service/")

    page.get_by_role("link", name="Osteopathy").click()
    page.get_by_role("link", name="Add a question").click()
    page.locator("[name=ask_fr]").fill("Quelle zone ?")
    page.locator("#id_type").select_option("one_of")
    expect(page.get_by_label("Price for each")).to_be_hidden()
    page.get_by_text("Add another option").click()
    page.locator("[name=options-0-name_fr]").fill("Dos")
    page.get_by_role("button", name="Save", exact=True).click()

    expect(page.get_by_role("link", name="Quelle zone ?")).to_be_visible()
    (question,) = catalogue_of(clinic.id).service_by_key["osteo"].questions
    assert [option.name for option in question.options] == ["Dos"]
