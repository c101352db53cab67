"""Plays one scenario as its customer, through the same turns as any channel."""

import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.db import connection, transaction

from agent.conversations import TurnRecord, turn_finished
from agent.exchange import Trace
from bookings.actions.catalogue import save_catalogue
from bookings.actors import OPERATOR, Channel
from bookings.models import Booking
from bookings.queries.bookings import records
from bookings.queries.catalogue import catalogue_of
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .entrances import Say, connect
from .scenarios import Scenario

MOST_TURNS = 20


@dataclass
class Played:
    """`offer` is the last list of slots that the customer saw."""

    said: list[str] = field(default_factory=list)
    turns: list[TurnRecord] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    offer: list[datetime] = field(default_factory=list)
    bookings: list[BookingRecord] = field(default_factory=list)


@contextmanager
def undone() -> Iterator[None]:
    """A transaction that never commits: no worker sees its jobs, and even a killed run leaves nothing behind."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def scratch_copy(catalogue: Catalogue) -> Catalogue:
    """The same business with an empty calendar. Call it inside `undone`."""
    business_id, _ = save_catalogue(catalogue=replace(catalogue, slug=f"eval-{secrets.token_hex(6)}"), actor=OPERATOR)
    return catalogue_of(business_id)


def play(scenario: Scenario, catalogue: Catalogue, channel: Channel = Channel.CHAT) -> Played:
    played = Played()

    def keep_trace(trace: Trace, **rows: Any) -> None:
        played.traces.append(trace)

    turn_finished.connect(keep_trace)
    try:
        with undone():
            _converse(scenario, connect(channel, scenario, catalogue), played)
            with scope(catalogue.id):
                played.bookings = records(catalogue, Booking.objects.filter(status=Booking.Status.CONFIRMED))
                connection.check_constraints()
    finally:
        turn_finished.disconnect(keep_trace)
    return played


def _converse(scenario: Scenario, say: Say, played: Played) -> None:
    sent: Counter[str] = Counter()
    text: str | None = scenario.opening
    while text and len(played.turns) < MOST_TURNS:
        turn = say(text)
        played.said.append(text)
        played.turns.append(turn)
        played.offer = [option.start for option in turn.options if option.start] or played.offer
        text = None if turn.booking or turn.handed_off else next_reply(scenario, turn.expects, sent)


def next_reply(scenario: Scenario, expects: str, sent: Counter[str]) -> str | None:
    if expects == "choice" and not sent["when"] and scenario.replies.get("when"):
        expects = "when"
    texts = scenario.replies.get(expects)
    if not texts:
        return None
    sent[expects] += 1
    return texts[min(sent[expects], len(texts)) - 1]
