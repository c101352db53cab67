"""Whom to call, by country, when someone may be in danger."""

from django.utils.translation import gettext as _

from bookings.scheduling.catalogue import Catalogue

_FRANCE = ("FR", "GP", "MQ", "GF", "RE", "YT", "NC", "PF")
_EVERYTHING = {**dict.fromkeys(("US", "CA", "MX", "PR"), "911"), "GB": "999", "AU": "000", "NZ": "111"}
_AMBULANCE = {**_EVERYTHING, **dict.fromkeys(_FRANCE, "15"), "CH": "144", "AT": "144"}
_CRISIS_LINE = {
    **dict.fromkeys(_FRANCE, "3114"),
    **dict.fromkeys(("US", "CA", "PR"), "988"),
    **dict.fromkeys(("GB", "IE"), "116 123"),
    "BE": "0800 32 123",
    "CH": "143",
    "AU": "13 11 14",
    "NZ": "1737",
}
# Most mobile networks route it.
_ELSEWHERE = "112"


def warning(catalogue: Catalogue, danger: str) -> str:
    country = catalogue.country
    numbers = {"number": _AMBULANCE.get(country, _ELSEWHERE), "line": _CRISIS_LINE.get(country)}
    if danger == "hazard":
        numbers["number"] = _EVERYTHING.get(country, _ELSEWHERE)
        text = _("This sounds dangerous. Get to safety and call %(number)s now; do not wait for an appointment.")
    elif danger == "crisis" and numbers["line"]:
        text = _(
            "I'm sorry that things are so hard. Please call %(line)s now: someone will listen, day or night. "
            "If a life is at risk, call %(number)s."
        )
    elif danger == "crisis":
        text = _("I'm sorry that things are so hard. Please call %(number)s now, and do not stay alone.")
    else:
        text = _("This may be a medical emergency. Please call %(number)s now; do not wait for an appointment.")
    alerted = _("I have alerted the team. If it is not an emergency, tell me how I can help.")
    return f"{text % numbers} {alerted}"
