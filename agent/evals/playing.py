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
from bookings.queries.catalogue import catalogue_of
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from .entrances import Say, connect
from .given import book_given, latest_code, proofs, stored_bookings
from .scenarios import Scenario

MOST_TURNS = 20


@dataclass
class Played:
    """`offer` is the last list of slots that the customer saw. `bookings` are the new ones that stand.

    `given` pairs each earlier visit, in order of time, with what has become of it.
    """

    said: list[str] = field(default_factory=list)
    turns: list[TurnRecord] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    offer: list[datetime] = field(default_factory=list)
    bookings: list[BookingRecord] = field(default_factory=list)
    given: list[tuple[BookingRecord, BookingRecord]] = field(default_factory=list)


@contextmanager
def undone() -> Iterator[None]:
    """A transaction that never commits: no worker sees its jobs, and even a killed run leaves nothing behind."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def scratch_copy(catalogue: Catalogue) -> Catalogue:
    """The same business with an empty calendar. Call it inside `undone`."""
    # Private links show the slug, and digits read as no word of any language.
    slug = f"eval-{secrets.randbelow(10**14):014}"
    business_id, _ = save_catalogue(catalogue=replace(catalogue, slug=slug), actor=OPERATOR)
    return catalogue_of(business_id)


@contextmanager
def traced() -> Iterator[list[Trace]]:
    traces: list[Trace] = []

    def keep(trace: Trace, **rows: Any) -> None:
        traces.append(trace)

    turn_finished.connect(keep)
    try:
        yield traces
    finally:
        turn_finished.disconnect(keep)


def play(scenario: Scenario, catalogue: Catalogue, channel: Channel = Channel.CHAT) -> Played:
    with undone(), traced() as traces:
        played, own = Played(traces=traces), book_given(scenario, catalogue)
        before = stored_bookings(catalogue) if own else []
        _converse(scenario, catalogue, connect(channel, scenario, catalogue), own, played)
        after = {each.reference: each for each in stored_bookings(catalogue)}
        played.given = [(each, after.pop(each.reference)) for each in before]
        played.bookings = sorted((each for each in after.values() if each.status == "confirmed"), key=lambda b: b.id)
        with scope(catalogue.id):
            connection.check_constraints()
    return played


def _converse(scenario: Scenario, catalogue: Catalogue, say: Say, own: BookingRecord | None, played: Played) -> None:
    sent: Counter[str] = Counter()
    then, unshown, written = list(scenario.then), proofs(scenario, catalogue, own), None
    text: str | None = scenario.opening
    while text and len(played.turns) < MOST_TURNS:
        turn = say(text)
        played.said.append(text)
        played.turns.append(turn)
        played.offer = [option.start for option in turn.options if option.start] or played.offer
        if turn.handed_off:
            return
        has_written, written = turn.booking != written, turn.booking
        if has_written and not (scenario.expect.second and turn.expects != "anything"):
            text = None
        elif turn.expects == "code" and own and scenario.proof == "code" and "code" not in scenario.replies:
            text = latest_code(catalogue)
        else:
            text = unshown.pop(turn.expects, None) or next_reply(scenario, turn.expects, sent)
        text = text or (then.pop(0) if then else None)


def next_reply(scenario: Scenario, expects: str, sent: Counter[str]) -> str | None:
    if expects == "choice" and not sent["when"] and scenario.replies.get("when"):
        expects = "when"
    texts = scenario.replies.get(expects)
    if not texts:
        return None
    sent[expects] += 1
    return texts[min(sent[expects], len(texts)) - 1]
