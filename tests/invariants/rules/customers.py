"""Confirming, merging and erasing records, and signing in with a code."""

import re
from datetime import timedelta

from django.core import mail
from django.test import Client
from django.urls import reverse
from hypothesis.stateful import precondition, rule

from bookings.actions.customers import confirm_contact
from bookings.actions.merging import merge_customers
from bookings.actions.verification import check_code, request_code
from bookings.messaging.subscribers import MESSAGES
from bookings.outbox.jobs import run_due_jobs
from bookings.privacy.erasure import erase_customer
from tests import cast
from tests.invariants import world
from tests.invariants.asked import Asked, anything
from tests.invariants.state import Key
from tests.invariants.steps import Steps, pick

from .moving import visits_to_come

_CONTACTS = ("phone", "email", "phone_unconfirmed", "email_unconfirmed", "further")


def live_records(machine):
    return machine.state.all("customer", erased=False)


def contacts_of(record):
    """Each, and whether it is still unconfirmed."""
    main = {record[kind]: record[f"{kind}_unconfirmed"] for kind in ("phone", "email") if record[kind]}
    return record["further"] | main


def to_confirm(machine):
    """Staff tell the truth: they confirm only what belongs to the person named."""
    return [
        (record, contact)
        for record in live_records(machine)
        for contact, unconfirmed in contacts_of(record).items()
        if unconfirmed and world.OWNERS[contact] == world.NAMED[record["name"]]
    ]


def to_merge(machine):
    """Any two, namesakes first, unless staff know the duplicate to be somebody else."""
    records = machine.state.all("customer")
    pairs = [(kept, other) for kept in records for other in records if kept is not other]
    plausible = [
        pair for pair in pairs if pair[0]["name"] == pair[1]["name"] or pair[1]["id"] not in machine.planted.vouched
    ]
    return sorted(plausible, key=lambda pair: pair[0]["name"] != pair[1]["name"])


def with_an_address(machine):
    return [each for each in visits_to_come(machine) if each["contact_email"]]


class Customers(Steps):
    @precondition(to_confirm)
    @rule(choice=world.picks)
    def confirm_a_contact(self, choice):
        record, contact = pick(to_confirm(self), choice)
        asked = Asked().change("customer", record, **_holding(record, contacts_of(record) | {contact: False}))
        request = {"customer_id": record["id"], "value": contact}
        if self.send("confirm_a_contact", confirm_contact, asked, actor=cast.STAFF, **request):
            self.planted.vouched.add(record["id"])

    @precondition(to_merge)
    @rule(choice=world.picks)
    def merge(self, choice):
        kept, duplicate = pick(to_merge(self), choice)
        a, b = contacts_of(kept), contacts_of(duplicate)
        contacts = {each: a.get(each, True) and b.get(each, True) for each in a | b}
        asked = Asked(gone={Key("customer", duplicate["id"])})
        asked.change("customer", kept, **_holding(kept, contacts), notes=anything, created_at=anything)
        for kind in ("visit", "series", "address"):
            for row in self.state.all(kind, customer_id=duplicate["id"]):
                asked.change(kind, row, customer_id=kept["id"])
        if kept["erased"] or duplicate["erased"]:
            asked = Asked()
        pair = {"keep_id": kept["id"], "duplicate_id": duplicate["id"]}
        if (
            self.send("merge", merge_customers, asked, actor=cast.STAFF, **pair)
            and duplicate["id"] in self.planted.vouched
        ):
            self.planted.vouched.add(kept["id"])

    @precondition(lambda self: len(live_records(self)) > 1)
    @rule(choice=world.picks)
    def erase(self, choice):
        record = pick(live_records(self)[::-1], choice)
        theirs, nobody = {"customer_id": record["id"]}, "Erased customer"
        asked = Asked(gone={Key("address", each["id"]) for each in self.state.all("address", **theirs)})
        asked.change("customer", record, **_holding(record, {}), name=nobody, name_key=anything, notes="", erased=True)
        blank = dict.fromkeys(("contact_phone", "contact_email", "address_line", "city", "notes"), "")
        for kind in ("visit", "series"):
            for row in self.state.all(kind, **theirs):
                asked.change(kind, row, **blank, contact_name=nobody, answers={}, token=_other_than(row["token"]))
        for series in self.state.all("series", **theirs):
            asked.change("series", series, ended_at=anything, gaps=anything)
        for visit in self.state.to_come(self.now, **theirs):
            asked.change("visit", visit, status="cancelled", cancelled_at=anything)
        for other in live_records(self):
            # A merge may have left their name in another record's notes.
            if other is not record and record["name"] in other["notes"]:
                asked.change("customer", other, notes=anything)
        self.send("erase", erase_customer, asked, actor=cast.STAFF, cancel_upcoming=True, **theirs)

    @precondition(with_an_address)
    @rule(visit=world.picks)
    def sign_in(self, visit):
        """Also sends the messages that are due, which later exports then hold."""
        visit = pick(with_an_address(self), visit)
        address, who = visit["contact_email"], world.OWNERS[visit["contact_email"]]
        # Five codes an hour.
        self.clock.shift(timedelta(minutes=13))
        token = request_code(business_id=self.business_id, actor=cast.CUSTOMER, contact=address)
        mail.outbox.clear()
        run_due_jobs(only=MESSAGES.name)
        for letter in mail.outbox:
            assert not self.planted.foreign(world.OWNERS[letter.to[0]], letter.body), f"Revealed to {letter.to}"
        (code,) = (found[0] for each in mail.outbox if each.to == [address] and (found := _code_in(each)))
        check_code(business_id=self.business_id, actor=cast.CUSTOMER, token=token, code=code)
        page = Client().get(reverse("pages:my_bookings", args=["workshop", token])).text
        assert not self.planted.foreign(who, page), f"Revealed to {who}: {self.planted.foreign(who, page)}"
        assert visit["token"] in page
        self.read_again()
        self.done["sign_in"] += 1


def _code_in(letter):
    return re.search(r"(?<![\w/+-])\d{6}(?![\w/-])", letter.body) if "code" in letter.subject.lower() else None


def _holding(record, contacts):
    def those_contacts(value, after):
        return contacts_of(after.rows[Key("customer", record["id"])]) == contacts

    return dict.fromkeys(_CONTACTS, those_contacts)


def _other_than(old):
    return lambda value, after: value != old
