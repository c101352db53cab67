"""Changes to the business, made with `creneau load`, and time passing. None may touch a visit."""

import io
import json
import tempfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from django.core.management import call_command
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from bookings.actions.absences import add_time_off
from bookings.actions.series_extension import EXTENSION
from bookings.models import Faq, Service
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope
from tests import cast
from tests.invariants import world
from tests.invariants.asked import Asked, anything
from tests.invariants.state import Key
from tests.invariants.steps import Steps, pick

from .moving import like_its_series, visits_to_come

BUSINESS = Key("business", "")
WEEKS = [
    {"opens": 10, "closes": 15},
    {"weekdays": frozenset({1, 2, 4})},
    {"opens": 8, "closes": 12},
    {"opens": 8, "closes": 18, "weekdays": frozenset(range(7))},
]


class Catalogue(Steps):
    @rule(technician=world.technicians, week=world.picks)
    def change_hours(self, technician, week):
        was = self.shop.team[technician]
        self.shop.team[technician] = pick([new for each in WEEKS if (new := replace(was, **each)) != was], week)
        self._load("change_hours", {Key("technician", technician): {"hours": anything}})

    @rule(technician=world.technicians, service=world.services)
    def add_or_remove_a_skill(self, technician, service):
        was = self.shop.team[technician]
        self.shop.team[technician] = replace(was, services=was.services ^ {service} or frozenset(world.SERVICES))
        self._load("add_or_remove_a_skill", {Key("technician", technician): {"services": anything}})

    @rule(technician=st.sampled_from(world.TEAM[:2]))
    def leave_or_return(self, technician):
        was = self.shop.team[technician]
        self.shop.team[technician] = replace(was, employed=not was.employed)
        # The file may have had other hours and skills for them since they left.
        columns = {"archived": was.employed, "hours": anything, "services": anything}
        self._load("leave_or_return", {Key("technician", technician): columns})

    @rule()
    def tick_or_untick_holidays(self):
        self.shop.public_holidays ^= True
        self._load("tick_or_untick_holidays", {BUSINESS: {"public_holidays": self.shop.public_holidays}})

    @rule(choice=world.picks)
    def change_time_zone(self, choice):
        zone = self._another("time_zone", ["Europe/London", "America/Martinique", "Europe/Paris"], choice)
        self._load("change_time_zone", {BUSINESS: {"time_zone": zone}})

    @rule(choice=world.picks)
    def change_currency(self, choice):
        self._load(
            "change_currency", {BUSINESS: {"currency": self._another("currency", ["CHF", "JPY", "EUR"], choice)}}
        )

    @rule()
    def change_price_and_speed(self):
        price, _speed = self._another("advice_price", [30, 35], 0), self._another("speed_kmh", [40, 8], 0)
        self._load(
            "change_price_and_speed", {Key("service", "advice"): {"price": price}, BUSINESS: {"travel": anything}}
        )

    @rule()
    def load_after_additions_in_the_office(self):
        word = self.new_key()
        with scope(self.business_id):
            Faq.objects.create(question=f"What about {word}?", answer="Gladly.", position=Faq.objects.count())
            service = Service.objects.get(key="clean")
            service.synonyms.append(word)
            service.save()
        self.read_again()
        self.done["load_after_additions_in_the_office"] += self._load("load_after_additions_in_the_office", {})

    @precondition(visits_to_come)
    @rule(visit=world.picks, everyone=st.booleans())
    def take_time_off(self, visit, everyone):
        visit = pick(visits_to_come(self), visit)
        who = "" if everyone else visit["technician"]
        start, end = visit["start_at"] - timedelta(hours=2), visit["start_at"] + timedelta(hours=2)
        asked = Asked(optional=[("absence", {"start_at": start, "end_at": end})])
        if self.send("take_time_off", add_time_off, asked, actor=cast.STAFF, technician=who, start=start, end=end):
            self.shop.absences.append((who, start, end))

    @precondition(lambda self: self.now < world.START + timedelta(weeks=4))
    @rule(days=st.sampled_from([1, 5]))
    def let_days_pass(self, days):
        # To the small hours, when no visit is under way in any of the zones.
        self.clock.move_to(world.START + timedelta(days=(self.now - world.START).days + days))
        asked = Asked()
        for series in self.state.all("series", count=None, ended_at=None):
            asked.optional.append(like_its_series(series))
            asked.change("series", series, booked_until=anything, gaps=anything)
        self.send("let_days_pass", lambda business_id: run_due_jobs(only=EXTENSION.name), asked)
        self.done["let_days_pass"] += 1

    def _another(self, setting, values, choice):
        setattr(self.shop, setting, pick([each for each in values if each != getattr(self.shop, setting)], choice))
        return getattr(self.shop, setting)

    def _load(self, name, changes):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "workshop.json")
            file.write_text(json.dumps(self.shop.as_file()))
            return self.send(name, lambda business_id: call_command("load", file, stdout=io.StringIO()), Asked(changes))
