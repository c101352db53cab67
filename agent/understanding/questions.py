"""Chooses where a question's answer lies: in one of the business's passages, or in its settings."""

from .commands import AskAbout, Topic
from .kinds import Kind
from .sense import Enquiry, Sense
from .sources import remember_source

# The chance that a passage needs. It needs more to displace an answer that the settings hold, most of all a price.
_ANSWERS = 0.48
_BEATS_THE_SETTINGS = 0.55
_BEATS_A_PRICE = 0.8
SERVICE_MEANT = 0.5

_TOPICS: dict[Kind, Topic] = {
    Kind.PRICE: "price",
    Kind.DURATION: "duration",
    Kind.OBJECTION: "discount",
    Kind.HOURS: "hours",
    Kind.LOCATION: "location",
    Kind.CONTACT: "contact",
    Kind.SERVICES: "services",
    Kind.TEAM: "team",
    Kind.AREA: "area",
    Kind.POLICY: "policy",
    Kind.ROBOT: "robot",
    Kind.WHY: "why_details",
}


def ask_about(sense: Sense, enquiry: Enquiry) -> AskAbout:
    topic = _TOPICS.get(enquiry.kind, "other")
    service = _service_meant(sense) if topic in ("price", "duration", "team") else ""
    needed = _ANSWERS if topic == "other" else _BEATS_THE_SETTINGS
    if topic in ("price", "duration") and (service or sense.turn.before.draft.service):
        needed = _BEATS_A_PRICE
    best = next(iter(sense.passages(enquiry.span)), None)
    sources = (remember_source(sense.turn, best),) if best and best.chance >= needed else ()
    return AskAbout(topic, sources, service)


def _service_meant(sense: Sense) -> str:
    """In mid-request, "how much is it?" is about the request, whichever service its words are nearest to."""
    key, chance = next(iter(sense.services.items()), ("", 0))
    is_named = bool(sense.unread or sense.values.service.keys)
    needed = _BEATS_A_PRICE if sense.turn.before.draft.service else SERVICE_MEANT
    return key if is_named and chance >= needed else ""
