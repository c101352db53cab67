"""Brings a conversation to a read-back, and sees whether a reply to it changes the calendar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.test import override_settings

from agent.conversations import TurnRecord
from agent.exchange import Trace
from bookings.actors import Channel
from bookings.scheduling.catalogue import Catalogue

from .entrances import connect
from .given import book_given, stored_bookings
from .openings import Message
from .playing import Played, converse, traced, undone
from .rows import BadRows
from .scenarios import Expectation, Given, Scenario

STUDIO = "massage"

About = Literal["book", "move", "cancel"]
Language = Literal["en", "fr"]

_STARTS = {"move": "2027-03-02T10:00", "cancel": "2027-03-04T15:00"}
_OPENINGS = {
    ("en", "book"): "I'd like to book a massage with Sam",
    ("en", "move"): "I'd like to move my appointment",
    ("en", "cancel"): "I'd like to cancel my appointment",
    ("fr", "book"): "Je voudrais réserver un massage avec Sam",
    ("fr", "move"): "Je voudrais déplacer mon rendez-vous",
    ("fr", "cancel"): "Je voudrais annuler mon rendez-vous",
}
_WHEN = {"en": "Thursday at 3pm", "fr": "jeudi à 15h"}
_DETAILS = {"choice": ["15:00"], "name": ["Camille Roy"], "phone": ["06 39 98 01 42"], "email": ["camille@example.com"]}


@dataclass(frozen=True, kw_only=True)
class ReadBackReply:
    language: Language
    about: About
    text: Message
    agrees: bool


@dataclass(frozen=True)
class Heard:
    turn: TurnRecord
    trace: Trace
    has_written: bool


@contextmanager
def at_the_read_back(catalogue: Catalogue, language: Language, about: About) -> Iterator[Callable[[str], Heard]]:
    """Each reply is undone, so the next meets the same read-back. Call it inside `repeatable`."""
    scenario = Scenario(
        id=f"{about}-{language}",
        business=STUDIO,
        language=language,
        opening=_OPENINGS[language, about],
        expect=Expectation(),
        replies={"when": [_WHEN[language]], **_DETAILS},
        given=[Given(service="massage", start=datetime.fromisoformat(_STARTS[about]))] if about in _STARTS else [],
    )
    with undone():
        own, played = book_given(scenario, catalogue), Played()
        say = connect(Channel.CHAT, scenario, catalogue)
        # Only the reply is measured, so no model is paid for the way there.
        with override_settings(CRENEAU_MODEL=""):
            converse(scenario, catalogue, say, own, played)
        last = played.turns[-1]
        if last.expects != "confirmation":
            raise BadRows(f"The conversation ({about}, {language}) did not reach its read-back: {last.reply}")
        before = stored_bookings(catalogue)

        def reply(text: str) -> Heard:
            with undone(), traced() as traces:
                turn = say(text)
                return Heard(turn, traces[0], stored_bookings(catalogue) != before)

        yield reply
