from bookings.orders import Order
from tests.cast import book_at, load, workshop_data

from .tab import Tab
from .test_my_bookings import signed_in


def test_a_move_onto_another_visit_warns_a_proved_customer_and_tells_a_bare_link_nothing(clinic):
    shop = load(workshop_data(slug=clinic.slug, technicians=("ana", "bob")))
    book_at(shop, "2027-03-04 14:00", Order("visit"))
    later = book_at(shop, "2027-03-05 14:00", Order("visit"))

    listed = signed_in(clinic)
    link, _proof = listed.submission(f"move:{later.reference}")
    proved, bare = (
        tab.pick(clinic, "2027-03-04 14:00") for tab in (listed.press(f"move:{later.reference}"), Tab(link))
    )

    assert "Alice Martin already has a visit then" in proved.text
    assert (bare.step, "already has" in bare.text) == ("agree", False)
