"""Who may read which value. Every note and street is typed once only, so finding it shows where it came from."""

import re
from collections import defaultdict

from bookings.privacy.export import export_customer
from bookings.queries.proofs import proof_for, proven_bookings, proven_series
from bookings.tenancy import scope
from tests import cast

from .state import Key
from .world import NAMED, OWNERS

_PERSONAL = ("notes", "address_line", "contact_phone", "contact_email")
_PLANTED = re.compile("|".join([r"door code \d+", r"\d+ Planted Lane", *map(re.escape, OWNERS)]))


class Planted:
    """A request may be read by whoever made it or had staff make it, and by the owner of a contact given with it."""

    def __init__(self):
        self.count = 0
        self.authors = {}
        self.vouched = set()
        self._carried = defaultdict(set)
        self._known = defaultdict(set)
        for contact, who in OWNERS.items():
            self._known[who].add(contact)

    def note(self):
        self.count += 1
        return f"door code {self.count}"

    def street(self):
        self.count += 1
        return f"{self.count} Planted Lane"

    def follow(self, state, author):
        for key, row in state.rows.items():
            if key.kind not in ("visit", "series"):
                continue
            series = state.series_of(row) if row.get("series_id") else row
            whose = self.authors.setdefault(Key("series", series["id"]) if series is not row else key, author)
            # A series' private page leads to each of its visits.
            contacts = {each[name] for each in (row, series) for name in ("contact_phone", "contact_email")}
            self._carried[key] |= {row[name] for name in _PERSONAL}
            for who in {whose, *(OWNERS[each] for each in contacts if each)}:
                self._known[who] |= self._carried[key]

    def foreign(self, who, text):
        return sorted(set(_PLANTED.findall(text)) - self._known[who])

    def shown_by_proofs(self, business_id):
        with scope(business_id):
            for contact, who in OWNERS.items():
                proof = proof_for(contact)
                opened = (
                    proven_bookings(proof).values_list(*_PERSONAL).union(proven_series(proof).values_list(*_PERSONAL))
                )
                if foreign := self.foreign(who, str(list(opened))):
                    yield f"proving {contact} shows {who} {foreign}"

    def shown_by_export(self, business_id, record):
        """It is handed to the person for whom staff vouch, or else to anyone who has the record's phone or e-mail."""
        text = export_customer(business_id=business_id, actor=cast.STAFF, customer_id=record["id"])
        if record["id"] in self.vouched:
            readers, given = [NAMED[record["name"]]], []
        else:
            given = [record[name] for name in ("phone", "email") if record[name]]
            readers = [OWNERS[each] for each in given]
        for who in readers:
            if foreign := [each for each in self.foreign(who, text) if each not in given]:
                yield f"the export of {record['name']} ({record['id']}) shows {who} {foreign}"
