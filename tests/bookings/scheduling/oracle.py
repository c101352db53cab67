"""Random small worlds, and the contract's rules written the slow, obvious way, sharing no code with the engine."""

import math
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import holidays

from tests.cast import EVERY_DAY

# Days on which a clock changes, by an hour, by half an hour or at midnight, and some on which none does.
PLACES = [
    ("Europe/Paris", "FR", date(2027, 3, 28)),
    ("Europe/Paris", "FR", date(2027, 10, 31)),
    ("America/Chicago", "US", date(2027, 3, 14)),
    ("America/Chicago", "US", date(2027, 11, 7)),
    ("Australia/Lord_Howe", "AU", date(2027, 4, 4)),
    ("Australia/Lord_Howe", "AU", date(2027, 10, 3)),
    ("America/Havana", "CU", date(2027, 3, 14)),
    ("America/Havana", "CU", date(2027, 11, 7)),
    ("Asia/Kathmandu", "NP", date(2027, 6, 10)),
    ("Europe/Paris", "FR", date(2027, 7, 14)),
]
DAYS_OF_WORK = [
    [],
    ["08:00-12:00", "13:15-18:00"],
    ["09:10-17:00"],
    ["06:00-09:00", "21:00-24:00"],
    ["22:00-04:00"],
    ["00:00-02:30", "03:00-07:00"],
    ["01:30-05:00", "18:00-01:00"],
    ["02:15-06:00"],
    ["00:00-24:00"],
]
POINTS = {"A": (48.85, 2.35), "B": (48.9, 2.4), "C": (48.7, 2.1)}
UNLISTED = "?"
MINUTE = timedelta(minutes=1)


@dataclass
class Block:
    start: datetime
    end: datetime
    postcode: str = ""


@dataclass
class World:
    data: dict
    first: date
    last: date
    now: datetime
    postcode: str
    technician: str
    busy: dict = field(default_factory=dict)  # By technician's or room's key.
    time_off: dict = field(default_factory=dict)  # By technician's key, with closures under "".
    extra: dict = field(default_factory=dict)  # By technician's key: (day, "HH:MM-HH:MM").

    @property
    def zone(self):
        return ZoneInfo(self.data["time_zone"])

    @property
    def service(self):
        return self.data["services"][0]


def random_world(rng):
    zone, country, day = rng.choice(PLACES)
    keys = [f"t{n}" for n in range(rng.randint(1, 4))]
    rooms = [f"r{n}" for n in range(rng.choice([0, 0, 1, 2]))]
    drives = rng.random() < 0.5
    service = {
        "minutes": rng.choice([15, 45, 60, 100, 180]),
        "buffer_minutes": rng.choice([0, 0, 10, 45]),
        "crew": rng.choice([1, 1, 1, 2]),
        "at_customer": drives,
        **({"room": "any"} if rooms else {}),
    }
    data = {
        "slug": "world",
        "name": "World",
        "time_zone": zone,
        "country": country,
        "currency": "EUR",
        "language": "en",
        "public_holidays": rng.random() < 0.5,
        "policy": {
            "grid_minutes": rng.choice([15, 30, 45, 60]),
            "notice_hours": rng.choice([0, 2, 20]),
            "horizon_days": rng.choice([2, 90, 90]),
        },
        "travel": {
            "speed_kmh": rng.choice([20, 50]),
            "default_drive_minutes": rng.choice([10, 30, 75]),
            "postcodes": [{"code": code, "lat": lat, "lon": lon} for code, (lat, lon) in POINTS.items()],
        },
        "rooms": [{"key": key, "name": key, "kind": "any"} for key in rooms],
        "services": [{"key": "visit", "name": "Visit", "price": "10", **service}],
        "technicians": [
            {"key": key, "name": key, "services": ["visit"] * (rng.random() < 0.9), "hours": _random_week(rng)}
            for key in keys
        ],
    }
    origin = datetime(day.year, day.month, day.day, tzinfo=UTC) - timedelta(days=2)
    skilled = [technician["key"] for technician in data["technicians"] if technician["services"]]
    world = World(
        data,
        first=day - timedelta(days=1),
        last=day + timedelta(days=1),
        now=origin + MINUTE * rng.randrange(-1440, 2000),
        postcode=rng.choice([*POINTS, UNLISTED]) if drives else "",
        technician=rng.choice(["", "", *skilled[:1]]),
    )
    for key in [*keys, *rooms]:
        world.busy[key] = _random_blocks(rng, origin, longest_gap=900)
    for key in ["", *keys]:
        world.time_off[key] = _random_blocks(rng, origin, longest_gap=9000)
    for key in keys[: rng.randint(0, 1)]:
        world.extra[key] = [(day, rng.choice(["07:20-11:00", "23:00-03:00"]))]
    return world


def _random_week(rng):
    while True:
        week = {day: rng.choice(DAYS_OF_WORK) for day in EVERY_DAY}
        minutes = [
            (weekday * 1440 + minute) % (7 * 1440)
            for weekday, day in enumerate(EVERY_DAY)
            for hours in week[day]
            for minute in range(*_minutes(hours))
        ]
        if len(minutes) == len(set(minutes)):
            return week


def _random_blocks(rng, origin, longest_gap):
    blocks, start = [], origin + MINUTE * rng.randrange(0, longest_gap, 5)
    while start < origin + timedelta(days=5):
        blocks.append(Block(start, start + MINUTE * rng.choice([20, 60, 135]), rng.choice(["", UNLISTED, *POINTS])))
        start = blocks[-1].end + MINUTE * rng.randrange(0, longest_gap, 5)
    return blocks


def _minutes(hours):
    opens, closes = (int(part[:2]) * 60 + int(part[3:]) for part in hours.split("-"))
    return opens, closes if closes > opens else closes + 1440


def _instant(zone, day, minutes):
    """The first instant that shows this wall time; for a skipped one, as if the clocks had not changed yet."""
    wall = datetime(day.year, day.month, day.day) + MINUTE * minutes  # noqa: DTZ001
    as_utc = wall.replace(tzinfo=UTC)
    before, after = ((as_utc + timedelta(days=days)).astimezone(zone).utcoffset() for days in (-1, 1))
    showing = [as_utc - offset for offset in (before, after)]
    return min((each for each in showing if each.astimezone(zone).replace(tzinfo=None) == wall), default=showing[0])


def drive(world, origin, destination):
    if not (origin and destination):
        return timedelta()
    if UNLISTED in (origin, destination):
        return MINUTE * world.data["travel"]["default_drive_minutes"]

    def vector(code):
        lat, lon = map(math.radians, POINTS[code])
        return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)

    km = 2 * 6371 * math.asin(math.dist(vector(origin), vector(destination)) / 2)
    return MINUTE * math.ceil(km * 1.3 / world.data["travel"]["speed_kmh"] * 60)


def working_intervals(world, technician):
    closed = holidays.country_holidays(world.data["country"]) if world.data["public_holidays"] else ()
    days = [world.first + timedelta(days=n) for n in range(-1, 3)]
    shifts = [
        (day, hours) for day in days if day not in closed for hours in technician["hours"][EVERY_DAY[day.weekday()]]
    ]
    shifts += world.extra.get(technician["key"], [])
    return [[_instant(world.zone, day, minutes) for minutes in _minutes(hours)] for day, hours in shifts]


def _overlaps(blocks, start, end):
    return any(block.start < end and start < block.end for block in blocks)


def _can_take(world, key, start):
    end = start + MINUTE * world.service["minutes"]
    blocked_end, busy = end + MINUTE * world.service["buffer_minutes"], world.busy[key]
    if _overlaps(busy, start, blocked_end) or _overlaps(world.time_off[key] + world.time_off[""], start, end):
        return False
    previous = [block for block in busy if block.end <= start][-1:]
    following = [block for block in busy if block.start >= blocked_end][:1]
    return all(block.end + drive(world, block.postcode, world.postcode) <= start for block in previous) and all(
        blocked_end + drive(world, world.postcode, block.postcode) <= block.start for block in following
    )


def expected_slots(world):
    """Who is free at each start."""
    policy, service, free = world.data["policy"], world.service, {}
    for technician in world.data["technicians"]:
        if not technician["services"] or (service["crew"] == 1 and world.technician not in ("", technician["key"])):
            continue
        for start, closes in working_intervals(world, technician):
            while start + MINUTE * service["minutes"] <= closes:
                if _can_take(world, technician["key"], start):
                    free.setdefault(start, set()).add(technician["key"])
                start += MINUTE * policy["grid_minutes"]

    def is_slot(start, keys):
        day, blocked_end = (
            start.astimezone(world.zone).date(),
            start + MINUTE * (service["minutes"] + service["buffer_minutes"]),
        )
        rooms = [room for room in world.data["rooms"] if not _overlaps(world.busy[room["key"]], start, blocked_end)]
        return (
            world.first <= day <= world.last
            and start >= world.now + timedelta(hours=policy["notice_hours"])
            and (day - world.now.astimezone(world.zone).date()).days <= policy["horizon_days"]
            and len(keys) >= service["crew"]
            and world.technician in {"", *keys}
            and (rooms or "room" not in service)
        )

    return {start: keys for start, keys in sorted(free.items()) if is_slot(start, keys)}


def every_five_minutes(world):
    start, end = _instant(world.zone, world.first, 0), _instant(world.zone, world.last, 1440)
    return [start + MINUTE * minutes for minutes in range(0, (end - start) // MINUTE, 5)]
