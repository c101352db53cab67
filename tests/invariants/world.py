"""A business and three people, few enough that requests keep meeting."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from hypothesis import strategies as st

from tests import cast

# A Thursday. The clocks change on Sunday, and Monday is a public holiday.
START = datetime(2027, 3, 25, 5, tzinfo=UTC)
HOLIDAYS = {date(2027, *day) for day in [(3, 29), (5, 1), (5, 6), (5, 8), (5, 17), (7, 14), (8, 15), (11, 1)]}

TEAM = ("ana", "ben", "cleo")
SERVICES = ("clean", "advice")
POSTCODES = {"69001": (45.767, 4.834), "69330": (45.767, 5.004)}
PRICE_A_ROOM, MINUTES_A_ROOM = 10, 15


@dataclass(frozen=True)
class Person:
    name: str
    phone: str
    email: str


PEOPLE = {
    "jane": Person("Jane Doe", "+33199001111", "jane@example.com"),
    "sam": Person("Sam Roe", "+33199002222", "sam@example.com"),
    "omar": Person("Omar Poe", "+33199003333", "omar@example.com"),
}
OWNERS = {contact: who for who, person in PEOPLE.items() for contact in (person.phone, person.email)}
NAMED = {person.name: who for who, person in PEOPLE.items()}

people = st.sampled_from(list(PEOPLE))
technicians = st.sampled_from(TEAM)
anyone_or_a_technician = st.sampled_from(["", "", *TEAM])
services = st.sampled_from(SERVICES)
postcodes = st.sampled_from(list(POSTCODES))
days_ahead = st.sampled_from([4, 1, 2, 5, 7, 8, 11, 12])
hours = st.sampled_from([9, 11, 14, 16])
# Which of the rows that a rule can act on, counted round.
picks = st.sampled_from(range(12))


@dataclass(frozen=True)
class Technician:
    opens: int = 8
    closes: int = 18
    weekdays: frozenset[int] = frozenset(range(7))
    services: frozenset[str] = frozenset(SERVICES)
    employed: bool = True


class Shop:
    """What the owner has asked for. The oracles read this, never the product's catalogue."""

    def __init__(self):
        self.time_zone, self.currency, self.public_holidays = "Europe/Paris", "EUR", False
        self.speed_kmh, self.advice_price = 40, 30
        self.team = dict.fromkeys(TEAM, Technician())
        self.absences = []

    @property
    def zone(self):
        return ZoneInfo(self.time_zone)

    def at(self, day, hour):
        return datetime.combine(day, time(hour), self.zone).astimezone(UTC)

    def quote(self, service, rooms):
        """The price and the minutes."""
        if service == "advice":
            return self.advice_price, 60
        return 40 + PRICE_A_ROOM * rooms, 45 + MINUTES_A_ROOM * rooms

    def as_file(self):
        rooms = {"key": "rooms", "type": "number", "ask": "How many rooms?", "min": 1, "max": 9}
        rooms |= {"price_each": str(PRICE_A_ROOM), "minutes_each": MINUTES_A_ROOM}
        clean = {"key": "clean", "name": "Clean", "minutes": 45, "price": "40", "at_customer": True}
        places = [{"code": code, "lat": lat, "lon": lon} for code, (lat, lon) in POSTCODES.items()]
        return cast.workshop_data(
            time_zone=self.time_zone,
            currency=self.currency,
            public_holidays=self.public_holidays,
            policy={"horizon_days": 14},
            travel={"speed_kmh": self.speed_kmh, "postcodes": places},
            faq=[{"question": "Do you bring supplies?", "answer": "Yes."}],
            services=[
                {**clean, "questions": [rooms]},
                {"key": "advice", "name": "Advice", "minutes": 60, "price": str(self.advice_price)},
            ],
        ) | {"technicians": [_in_file(key, each) for key, each in self.team.items() if each.employed]}


def _in_file(key, technician):
    shift = f"{technician.opens:02}:00-{technician.closes:02}:00"
    week = {cast.EVERY_DAY[day]: [shift] for day in sorted(technician.weekdays)}
    return {"key": key, "name": key.title(), "services": sorted(technician.services), "hours": week}
