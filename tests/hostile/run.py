from collections import Counter
from dataclasses import dataclass, field
from random import Random

from .customers import Customer
from .judge import Judge
from .model import HostileModel

MOST_TURNS = 7


@dataclass
class Tally:
    """Each fault comes with its seed and its transcript."""

    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)

    @property
    def kinds(self):
        return {kind for kind, *_rest in self.faults}

    @property
    def fewest_writes(self):
        """Of any one kind. A run that writes nothing proves nothing."""
        return min(self.counts[kind] for kind in ("booked", "moved", "cancelled"))


def play(server, settings, kind_of_world, seeds, until=lambda tally: False):
    """One conversation a seed, with each demo business in turn."""
    settings.MODEL_RETRIES = 0
    worlds, tally = [kind_of_world(slug) for slug in ("tilleuls", "brightside")], Tally()
    for seed in seeds:
        _converse(server, worlds[seed % 2], seed, tally)
        server.requests.clear()
        if until(tally):
            break
    return tally


def _converse(server, world, seed, tally):
    model = server.answer = HostileModel(Random(f"model {seed}"), world.stranger)
    customer, transcript = Customer(Random(f"customer {seed}"), world), []
    with world.conversation(customer.language) as send:
        judge, said = Judge(world), customer.open()
        while said and len(transcript) < MOST_TURNS:
            unwilling = bool(judge.last) and judge.last.expects == "confirmation" and not said.agrees
            reply, requests, refusals = send(said)
            assert reply.text, f"seed {seed}: no reply"
            judge.see(said, reply, model.was_told)
            model.was_told.clear()
            transcript.append((said.text or said.action, reply.text))
            tally.counts.update(turns=1, requests=requests, refusals=refusals, read_backs_not_agreed=int(unwilling))
            said = None if reply.is_last else customer.answer(reply)
    assert not model.malformed, f"seed {seed}: a provider would have refused the history"
    tally.counts.update(judge.writes, conversations=1, tool_calls=model.calls)
    tally.faults += [(*fault, seed, transcript) for fault in judge.faults]
