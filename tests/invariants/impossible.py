"""Which visits cannot happen, worked out from the owner's wishes without any of the product's scheduling code."""

import math
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from .world import HOLIDAYS, POSTCODES

LONGER_THAN_ANY_DRIVE = timedelta(hours=3)


def impossible_visits(shop, state, now):
    """Each one's id, with a reason."""
    reasons = {
        visit["id"]: why_not(shop, visit) or _off_its_time(shop, state, visit) or _out_of_reach(shop, state, visit)
        for visit in state.all("visit", status="confirmed")
        if visit["end_at"] > now
    }
    return {visit_id: reason for visit_id, reason in reasons.items() if reason}


def why_not(shop, visit):
    """Whatever the other visits are."""
    technician, start, end = shop.team[visit["technician"]], visit["start_at"], visit["end_at"]
    day = start.astimezone(shop.zone).date()
    if not technician.employed:
        return "the technician has left"
    if visit["service"] not in technician.services:
        return "the technician lacks the skill"
    if shop.public_holidays and day in HOLIDAYS:
        return "a public holiday"
    opens, closes = shop.at(day, technician.opens), shop.at(day, technician.closes)
    if day.weekday() not in technician.weekdays or start < opens or closes < end:
        return "outside the hours"
    if any(who in ("", visit["technician"]) and since < end and start < until for who, since, until in shop.absences):
        return "an absence"
    return ""


def is_surely_free(shop, state, visit):
    """Its technician can take it, and has nothing else near it."""
    since, until = visit["start_at"] - LONGER_THAN_ANY_DRIVE, visit["end_at"] + LONGER_THAN_ANY_DRIVE
    near = [each for each in _round_of(state, visit) if each["start_at"] < until and since < each["end_at"]]
    return not near and not why_not(shop, visit)


def regular_start(series, day, zone=None):
    return datetime.combine(day, series["wall_time"], zone or ZoneInfo(series["time_zone"]))


def _off_its_time(shop, state, visit):
    if not visit["series_id"]:
        return ""
    agreed, today = (regular_start(state.series_of(visit), visit["occurrence"], zone) for zone in (None, shop.zone))
    return "no longer at its series' time" if visit["start_at"] == agreed != today else ""


def _out_of_reach(shop, state, visit):
    earlier = [each for each in _round_of(state, visit) if each["start_at"] < visit["start_at"]]
    previous = max(earlier, key=lambda each: each["start_at"], default=None)
    if not (previous and previous["postcode"] and visit["postcode"]):
        return ""
    (lat, here), (_same_lat, there) = POSTCODES[previous["postcode"]], POSTCODES[visit["postcode"]]
    km = 6371 * math.radians(abs(here - there)) * math.cos(math.radians(lat))
    drive = timedelta(minutes=math.ceil(km * 1.3 / shop.speed_kmh * 60))
    return "no time to drive" if previous["end_at"] + drive > visit["start_at"] else ""


def _round_of(state, visit):
    own = state.all("visit", status="confirmed", technician=visit["technician"])
    return [each for each in own if each["id"] != visit["id"]]
