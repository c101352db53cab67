"""Everything by which one customer can be recognised."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q

from bookings.contacts import PostalAddress, name_key
from bookings.errors import NotFound
from bookings.models import Address, Booking, Customer, Series, WaitlistEntry
from bookings.models.agreements import Request

# Matches nothing, in Python and in PostgreSQL alike. So must every pattern here work in both.
_NOTHING = r"(?!x)x"


def _spellings() -> dict[str, str]:
    letters: dict[str, str] = defaultdict(str)
    for letter in map(chr, (*range(0x41, 0x250), *range(0x370, 0x500), *range(0x1E00, 0x1F00))):
        if letter.isalpha():
            letters[unicodedata.normalize("NFKD", letter.casefold())[0]] += letter
    return {plain: f"[{forms}]" for plain, forms in letters.items()}


_SPELLINGS = _spellings()


def spelled(word: str) -> str:
    parts = re.findall("oe|ae|.", word)
    loose = ["".join(_SPELLINGS.get(letter, letter) for letter in part) for part in parts]
    return "".join(each if len(part) == 1 else f"(?:{each}|[œŒæÆ])" for part, each in zip(parts, loose, strict=True))


@dataclass(frozen=True)
class Marks:
    """Names and street lines are `name_key`s, and phones E.164."""

    names: frozenset[str] = frozenset()
    phones: frozenset[str] = frozenset()
    emails: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()

    @property
    def pattern(self) -> str:
        """Finds them in free text, in any case, accents or spacing. A lone word would be found in anybody's."""
        phrases = [key.split() for key in sorted(self.names | self.lines)]
        phrases += [key.split()[::-1] for key in sorted(self.names)]
        found = [r"\W+".join(map(spelled, words)) for words in phrases if len(words) > 1]
        found += [rf"(?<![.+-]){re.escape(email)}" for email in sorted(self.emails)]
        gap = r"[\s./()-]{0,3}"
        numbers = [rf"\+?(?:\d{gap}){{0,4}}?{gap.join(phone[-9:].lstrip('+'))}(?!\d)" for phone in sorted(self.phones)]
        return "|".join([*numbers, *(rf"(?<!\w){each}(?!\w)" for each in found)]) or _NOTHING


@dataclass(frozen=True)
class Person:
    """`own` is the part of `marks` that no other customer has: a family shares a phone, and strangers a name."""

    customer: Customer
    bookings: list[Booking]
    series: list[Series]
    waits: list[WaitlistEntry]
    addresses: frozenset[PostalAddress]
    marks: Marks
    own: Marks

    @property
    def requests(self) -> list[Request]:
        return [*self.bookings, *self.series, *self.waits]


def find_person(customer_id: int) -> Person:
    """Needs a scope."""
    customer = Customer.objects.filter(pk=customer_id).first()
    if customer is None:
        raise NotFound
    bookings = list(Booking.objects.filter(customer=customer).order_by("start_at", "id"))
    series = list(Series.objects.filter(customer=customer).order_by("id"))
    known = _marks(customer, [*bookings, *series], ())
    # The waitlist names no customer, so it is matched as a booking would be.
    reached = Q(contact_phone__in=known.phones) | Q(contact_email__in=known.emails) | Q(booking__customer=customer)
    candidates = WaitlistEntry.objects.filter(reached).order_by("id")
    waits = [each for each in candidates if name_key(each.contact_name) in known.names]
    requests: list[Request] = [*bookings, *series, *waits]
    addresses = {each.postal for each in customer.addresses.all()} | {each.address for each in requests if each.address}
    marks = _marks(customer, requests, addresses)
    return Person(customer, bookings, series, waits, frozenset(addresses), marks, _own(customer, marks, addresses))


def _marks(customer: Customer, requests: list[Request], addresses: Iterable[PostalAddress]) -> Marks:
    return Marks(
        names=frozenset({customer.name_key, *(name_key(each.contact_name) for each in requests)}),
        phones=frozenset({customer.phone, *(each.contact_phone for each in requests)}) - {""},
        emails=frozenset({customer.email, *(each.contact_email for each in requests)}) - {""},
        lines=frozenset(name_key(each.line) for each in addresses) - {""},
    )


def _own(customer: Customer, marks: Marks, addresses: Iterable[PostalAddress]) -> Marks:
    alike = Q(name_key__in=marks.names) | Q(phone__in=marks.phones) | Q(email__in=marks.emails)
    others = list(Customer.objects.filter(alike).exclude(pk=customer.pk))
    nearby = Address.objects.filter(postcode__in=[each.postcode for each in addresses]).exclude(customer=customer)
    return Marks(
        names=marks.names - {each.name_key for each in others},
        phones=marks.phones - {each.phone for each in others},
        emails=marks.emails - {each.email for each in others},
        lines=marks.lines - set(map(name_key, nearby.values_list("line", flat=True))),
    )
