"""Two people edit one thing: the second is told what the first changed, and nobody's work is lost."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Barrier

import pytest
from django.db import connections

from bookings.models import Address, Customer, Question
from bookings.queries.catalogue import catalogue_of
from bookings.tenancy import scope
from tests import cast
from tests.bookings.admin.forms import errors, shown_values, submit
from tests.office import office_client

pytestmark = pytest.mark.usefixtures("clock", "businesses")


@pytest.fixture
def customer(cleaners):
    """With three addresses."""
    pk = cast.book_at(cleaners, "2027-03-04 14:00").contact.customer_id
    with scope(cleaners.id):
        for line in ("2 Elm Street", "3 Oak Street"):
            Address.objects.create(customer_id=pk, line=line, postcode="78704")
    return f"/admin/customer/{pk}/change/"


def notice(response):
    return errors(response)["__all__"]


def addresses(business):
    with scope(business.id):
        return list(Address.objects.order_by("id").values_list("line", "access_notes"))


def test_the_second_save_says_what_changed_and_then_keeps_both_people_s_work(cleaners, customer):
    client = office_client(cleaners)
    mine = client.get(customer)
    submit(client, customer, notes="Has a dog.\r\nRing twice.", blocked="on")

    refused = submit(client, mine, birth_date="1980-02-03")

    assert "Notes is now “Has a dog.\nRing twice.”. Blocked from booking online is now ticked." in notice(refused)
    assert submit(client, refused).status_code == 302
    with scope(cleaners.id):
        saved = Customer.objects.get()
    assert (saved.notes.split(), saved.blocked, str(saved.birth_date)) == (
        ["Has", "a", "dog.", "Ring", "twice."],
        True,
        "1980-02-03",
    )


def test_where_both_typed_the_form_keeps_mine_and_quotes_theirs(clinic):
    client, url = office_client(clinic), f"/admin/service/{clinic.service_by_key['osteo'].id}/change/"
    mine = client.get(url)
    submit(client, url, price="70", name_en="Bones", technicians=[clinic.technician_by_key["elise"].id])

    refused = submit(client, mine, price="80", minutes="50")

    assert "Price is now “70”. Saving would replace it with what you typed." in notice(refused)
    assert catalogue_of(clinic.id).service_by_key["osteo"].price == 70
    assert submit(client, refused).status_code == 302
    after = catalogue_of(clinic.id)
    osteo = after.service_by_key["osteo"]
    assert (osteo.price, osteo.minutes, osteo.name["en"]) == (Decimal(80), 50, "Bones")
    assert [each.key for each in after.technicians_for(osteo)] == ["elise"]


def test_rows_that_the_other_person_added_changed_or_deleted_are_merged(cleaners, customer):
    client = office_client(cleaners)
    mine = client.get(customer)
    added = {"addresses-TOTAL_FORMS": 4, "addresses-3-line": "4 Ash Street", "addresses-3-postcode": "78704"}
    submit(client, customer, **added, **{"addresses-0-DELETE": "on", "addresses-1-access_notes": "Gate 1"})

    refused = submit(client, mine, **added | {"addresses-3-line": "5 Fir Street", "addresses-2-access_notes": "Gate 2"})

    assert all(each in notice(refused) for each in ("“Gate 1”", "4 Ash Street", "“12 Marigold Way” was deleted."))
    assert submit(client, refused).status_code == 302
    assert addresses(cleaners) == [
        ("2 Elm Street", "Gate 1"),
        ("3 Oak Street", "Gate 2"),
        ("4 Ash Street", ""),
        ("5 Fir Street", ""),
    ]


def test_what_was_typed_in_a_row_that_the_other_person_deleted_is_kept(cleaners, customer):
    client = office_client(cleaners)
    mine = client.get(customer)
    submit(client, customer, **{"addresses-1-DELETE": "on"})

    refused = submit(client, mine, **{"addresses-1-access_notes": "Gate 1"})

    assert "Saving would add it again" in notice(refused)
    submit(client, refused)
    assert addresses(cleaners)[-1] == ("2 Elm Street", "Gate 1")


def test_the_same_change_made_by_both_is_no_conflict(clinic):
    client, url = office_client(clinic), f"/admin/service/{clinic.service_by_key['osteo'].id}/change/"
    mine = client.get(url)
    submit(client, url, price="70.00")

    assert submit(client, mine, price="70", minutes="50").status_code == 302


def test_a_change_made_while_an_error_was_being_corrected_is_noticed(cleaners, customer):
    client = office_client(cleaners)
    mistyped = submit(client, customer, birth_date="2999-01-01")
    submit(client, customer, notes="Has a dog.")

    assert "Has a dog." in notice(submit(client, mistyped, birth_date="1999-01-01"))


@pytest.mark.parametrize(
    ("url", "theirs", "mine"),
    [
        ("/admin/business/", {"notice_hours": "5"}, {"cancel_hours": "7"}),
        ("/admin/technician/{technician}/change/", {"mon": "10:00-11:00"}, {"tue": "11:00-12:00"}),
        ("/admin/question/{question}/change/", {"options-0-minutes": "35"}, {"options-1-minutes": "25"}),
        ("/admin/appearance/", {"colour": "#123456"}, {"allowed_sites": "https://example.com"}),
        ("/admin/message-settings/", {"reminder_hours": "48"}, {"daily_sms_cap": "3"}),
        ("/admin/privacy/", {"messages": "200"}, {"waitlist": "60"}),
        ("/admin/assistant/", {"daily_tokens": "1000"}, {"enabled": None}),
    ],
)
def test_each_kind_of_form_notices_and_merges(cleaners, url, theirs, mine):
    with scope(cleaners.id):
        question = Question.objects.filter(type="any_of").first()
    client, url = office_client(cleaners), url.format(technician=cleaners.technicians[0].id, question=question.id)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"
    page = client.get(url)
    assert submit(client, url, **theirs).status_code == 302

    refused = submit(client, page, **mine)

    assert notice(refused).count(*theirs.values()) == 1
    assert submit(client, refused).status_code == 302
    shown = shown_values(client.get(url))
    assert {name: shown.get(name, [None])[0] for name in theirs | mine} == theirs | mine


def test_of_two_saves_at_the_same_instant_one_is_told_of_the_other(transactional_db, cleaners, customer):
    start = Barrier(2)
    saves = [
        (client := office_client(cleaners, role), shown_values(client.get(customer)) | change)
        for role, change in (("owner", {"notes": "Has a dog."}), ("office", {"birth_date": "1980-02-03"}))
    ]

    def save(client, values):
        start.wait()
        try:
            return client.post(customer, values).status_code
        finally:
            connections.close_all()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(save, *zip(*saves, strict=True))) == [200, 302]
