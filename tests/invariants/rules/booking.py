"""Single visits and series, booked by strangers, proved customers and staff."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import count, islice

from hypothesis import reject
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from bookings.actions.book import book
from bookings.actions.series import book_series
from bookings.contacts import Contact, PostalAddress
from bookings.orders import Order
from bookings.queries.proofs import proof_for
from bookings.queries.series import Schedule
from bookings.scheduling.recurrence import Recurrence
from bookings.tenancy import scope
from tests import cast
from tests.invariants import world
from tests.invariants.asked import Asked, anything
from tests.invariants.state import Key
from tests.invariants.steps import Steps
from tests.invariants.world import PEOPLE

# Whose name, phone and e-mail address are typed: "own", "other" for someone else's, or "" for none.
HONEST = ("own", "own", "own"), ("own", "own", ""), ("own", "", "own")
BORROWED = ("other", "other", "own"), ("other", "own", "other"), ("other", "other", ""), ("own", "other", "own")
BORROWED += (("other", "", "own"),)

VISIT = {
    "who": world.people,
    "day": world.days_ahead,
    "hour": world.hours,
    "service": world.services,
    "postcode": world.postcodes,
    "technician": world.anyone_or_a_technician,
}
SERIES = {**VISIT, "twice_a_week": st.booleans(), "skip_second": st.booleans(), "by_staff": st.booleans()}
honest = st.sampled_from(HONEST)


def details(who, typed):
    """Strangers borrow from Jane, and Jane from Sam."""
    source = {"own": PEOPLE[who], "other": PEOPLE["sam" if who == "jane" else "jane"]}
    fields = zip(("name", "phone", "email"), typed, strict=True)
    return Contact(*(getattr(source[whose], name) if whose else "" for name, whose in fields))


class Booking(Steps):
    @initialize(twice_a_week=st.booleans(), by_staff=st.booleans(), day=world.days_ahead, hour=world.hours)
    def begin_with_a_regular(self, **choices):
        """Most rules need a series to act on."""
        # Hypothesis begins with its simplest choices, which would spend a whole run on one rule.
        if (choices["day"], choices["hour"]) == (4, 9):
            reject()
        Booking.book_a_series(self, who="omar", visits=3, **choices)

    @rule(typed=honest, **VISIT)
    def book_online(self, who, typed=HONEST[0], **visit):
        self._book("book_online", who, cast.CUSTOMER, details(who, typed), **visit)

    @rule(typed=st.sampled_from(BORROWED), **VISIT)
    def book_as_someone_else(self, who, typed=BORROWED[0], **visit):
        self._book("book_as_someone_else", who, cast.CUSTOMER, details(who, typed), **visit)

    @rule(typed=honest, **VISIT)
    def book_with_a_proof(self, who, typed=HONEST[0], **visit):
        contact = details(who, typed)
        with scope(self.business_id):
            actor = replace(cast.CUSTOMER, proof=proof_for(contact.email or contact.phone))
        self._book("book_with_a_proof", who, actor, contact, **visit)

    @rule(typed=honest, **VISIT)
    def book_in_the_office(self, who, typed=HONEST[0], **visit):
        self._book("book_in_the_office", who, cast.STAFF, details(who, typed), **visit)

    @rule(visits=st.sampled_from([3, 4, None]), typed=st.sampled_from(HONEST + BORROWED), **SERIES)
    def book_a_series(
        self, who, visits, day, hour, typed=HONEST[0], twice_a_week=False, skip_second=False, by_staff=False, **order
    ):
        actor, contact = (cast.STAFF, details(who, HONEST[0])) if by_staff else (cast.CUSTOMER, details(who, typed))
        first, (order, agreed) = self.day(day), self._order(contact, **order)
        weekdays = {first.weekday(), (first.weekday() + 3 * (twice_a_week and visits is not None)) % 7}
        dates = (date for date in (first + timedelta(days=n) for n in count()) if date.weekday() in weekdays)
        # With no end, it is booked to the horizon and 45 days more.
        dates = [date for date in islice(dates, visits or 10) if date <= self.day(14 + 45)]
        skipped = {dates.pop(1): None} if skip_second else {}
        asked = self._filing(actor, contact)
        asked.new += [("series", agreed), *(("visit", self._timed(agreed, date, hour)) for date in dates)]
        schedule = Schedule(self.shop.at(first, hour), Recurrence(weekdays=frozenset(weekdays), count=visits), skipped)
        request = {"actor": actor, "order": order, "schedule": schedule, "contact": contact}
        self._send("book_a_series", book_series, asked, who, request)

    def _book(self, name, who, actor, contact, day, hour, **order):
        order, agreed = self._order(contact, **order)
        visit, asked = self._timed(agreed, self.day(day), hour), self._filing(actor, contact)
        asked.new.append(("visit", visit))
        request = {"actor": actor, "order": order, "start": visit["start_at"], "contact": contact}
        self._send(name, book, asked, who, request)

    def _send(self, name, action, asked, who, request):
        passed = self.send(name, action, asked, author=who, idempotency_key=self.new_key(), **request)
        if passed and request["actor"].is_staff:
            self.planted.vouched.add(self.state.all("visit")[-1]["customer_id"])

    def _order(self, contact, service="clean", postcode="69001", technician=""):
        """With the columns that it must give."""
        at_home = service == "clean"
        address = PostalAddress(self.planted.street(), postcode, "Lyon") if at_home else None
        order = Order(service, {"rooms": 2} if at_home else {}, address, technician, self.planted.note())
        price, minutes = self.shop.quote(service, rooms=2)

        def under_that_name(customer_id, after):
            return after.rows[Key("customer", customer_id)]["name"] == contact.name

        return order, {
            "service": service,
            "answers": order.answers,
            "notes": order.notes,
            "address_line": address.line if at_home else "",
            "technician": technician or anything,
            "price": Decimal(price),
            "currency": self.shop.currency,
            "minutes": minutes,
            "customer_id": under_that_name,
            **{f"contact_{name}": getattr(contact, name) for name in ("name", "phone", "email")},
        }

    def _timed(self, agreed, day, hour):
        start = self.shop.at(day, hour)
        return {
            **agreed,
            "status": "confirmed",
            "start_at": start,
            "end_at": start + timedelta(minutes=agreed["minutes"]),
        }

    def _filing(self, actor, contact):
        """A request may start a record. Only staff change one, and only they or its proved owner add an address."""
        record = {"name": contact.name, "phone": contact.phone, "email": contact.email}
        known = {each["id"] for each in self.state.all("customer")}

        def theirs_to_fill(customer_id, after):
            return actor.is_staff or customer_id not in known or (actor.proof and customer_id in self.planted.vouched)

        asked = Asked(optional=[("customer", record), ("address", {"customer_id": theirs_to_fill})])
        for each in self.state.all("customer", name=contact.name) if actor.is_staff else ():
            learnt = {name: _one_of(each[name], each[name] or record[name]) for name in ("phone", "email")}
            asked.change(
                "customer", each, **learnt, phone_unconfirmed=anything, email_unconfirmed=anything, further=anything
            )
        return asked


def _one_of(*values):
    return lambda value, after: value in values
