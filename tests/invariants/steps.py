"""How a step is taken, and the four things that must hold after it."""

from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import timedelta
from types import SimpleNamespace

import time_machine
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant

from bookings.errors import Problem
from bookings.queries.repairs import needing_attention
from bookings.tenancy import scope

from .asked import Asked, unasked
from .impossible import impossible_visits
from .planted import Planted
from .state import State, read_state
from .world import START, Shop

_IMPERSONAL = {"start_at", "end_at", "occurrence", "technician", "blocks", "price", "lines", "minutes"}
_IMPERSONAL |= {"sequence", "updated_at"}


@dataclass(frozen=True)
class Step:
    """The state before a request, after it, and after it has been sent again."""

    asked: Asked
    before: State
    once: State
    twice: State

    def touched_records(self):
        """Exports are slow, so only these are made again."""
        keys = [
            key for key, row in self.twice.rows.items() if _personal(self.before.rows.get(key, {})) != _personal(row)
        ]
        ids = {key.id if key.kind == "customer" else self.twice.rows[key].get("customer_id") for key in keys}
        return [each for each in self.twice.all("customer", erased=False) if each["id"] in ids]


class Steps(RuleBasedStateMachine):
    """One run, in a transaction that is rolled back. `done` counts the requests that changed something, by rule."""

    def __init__(self, business_id, neighbour_id, done=None):
        super().__init__()
        # Hypothesis would leave most rules out of a run, which suits thousands of runs. Here there are few.
        self._rules_strategy.enabled_rules_strategy = st.just(SimpleNamespace(is_enabled=lambda name: True))
        self.business_id, self.neighbour_id = business_id, neighbour_id
        self.done = Counter() if done is None else done
        self._exits = ExitStack()
        self._exits.enter_context(transaction.atomic())
        self._exits.callback(transaction.set_rollback, True)
        self.clock = self._exits.enter_context(time_machine.travel(START, tick=False))
        self.shop, self.planted, self.sent = Shop(), Planted(), 0
        self.neighbour = read_state(neighbour_id)
        self.read_again()

    def teardown(self):
        with self._exits:
            if not connection.needs_rollback:
                connection.check_constraints()
                assert read_state(self.neighbour_id) == self.neighbour, "Another business has changed"

    @property
    def now(self):
        return timezone.now()

    def day(self, days_ahead):
        return self.now.astimezone(self.shop.zone).date() + timedelta(days=days_ahead)

    def read_again(self):
        """After something that is not a step to be judged."""
        self.state = read_state(self.business_id)
        self.step = Step(Asked(), self.state, self.state, self.state)

    def new_key(self):
        self.sent += 1
        return f"request {self.sent}"

    def send(self, name, action, asked, *, author=None, **arguments):
        """Sends a request twice, as a double click does. A refusal must change nothing. Returns whether it passed."""
        before = self.state
        # So that a second write shows in `updated_at`.
        self.clock.shift(1)
        try:
            action(business_id=self.business_id, **arguments)
        except Problem:
            self.state = read_state(self.business_id)
            self.step = Step(Asked(), before, self.state, self.state)
            return False
        once = read_state(self.business_id)
        self.clock.shift(1)
        with suppress(Problem):
            action(business_id=self.business_id, **arguments)
        self.state = read_state(self.business_id)
        self.step = Step(asked, before, once, self.state)
        self.planted.follow(self.state, author)
        self.done[name] += once.rows != before.rows
        return True

    @invariant()
    def check(self):
        self.only_what_was_asked_has_changed()
        self.twice_equals_once()
        self.every_impossible_visit_is_listed()
        self.nobody_reads_what_another_planted()

    def only_what_was_asked_has_changed(self):
        found = list(unasked(self.step.before, self.step.once, self.step.asked))
        assert not found, "Not what was asked:\n" + "\n".join(found)

    def twice_equals_once(self):
        once, twice = self.step.once, self.step.twice
        assert once == twice, "Twice is not once:\n" + ("\n".join(unasked(once, twice, Asked())) or "a second event")

    def every_impossible_visit_is_listed(self):
        impossible = impossible_visits(self.shop, self.state, self.now)
        with scope(self.business_id):
            listed = set(needing_attention().values_list("id", flat=True))
        missed = {visit: reason for visit, reason in impossible.items() if visit not in listed}
        assert not missed, f"Impossible and not listed: {missed}"
        assert listed == set(impossible), f"Listed and possible: {listed - set(impossible)}"
        self.done.update(set(impossible.values()))

    def nobody_reads_what_another_planted(self):
        records = self.step.touched_records()
        if not records:
            return
        found = list(self.planted.shown_by_proofs(self.business_id))
        # An export is itself an event, which the next step must not be blamed for.
        with transaction.atomic():
            for record in records:
                found += self.planted.shown_by_export(self.business_id, record)
            transaction.set_rollback(True)
        assert not found, "Revealed:\n" + "\n".join(found)


def _personal(row):
    return {name: value for name, value in row.items() if name not in _IMPERSONAL}


def pick(rows, number):
    return rows[number % len(rows)]
