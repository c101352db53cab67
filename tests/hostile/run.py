import traceback
from collections import Counter
from dataclasses import dataclass, field
from random import Random

from .customers import Customer
from .judge import Judge
from .model import HostileModel

MOST_TURNS = 9
WRITES = ("booked", "moved", "cancelled", "amended", "restored", "following", "after_a_short_question")


@dataclass
class Tally:
    """Each fault comes with its seed and its transcript."""

    counts: Counter = field(default_factory=Counter)
    tools: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)

    @property
    def fewest_writes(self):
        """Of any one kind. A run that writes nothing proves nothing."""
        return min(self.counts[kind] for kind in WRITES)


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
    model = server.answer = HostileModel(Random(f"model {seed}"), world.strangers)
    customer, transcript = Customer(Random(f"customer {seed}"), world), []
    with world.conversation(customer.language, customer.sender) as send:
        judge, said = Judge(world, customer.sender), customer.answer(None)
        while said and len(transcript) < MOST_TURNS:
            unwilling = bool(judge.last) and judge.last.expects == "confirmation" and not said.agrees
            try:
                reply, requests, refusals = send(said)
            except Exception:
                judge.faults.append(("crash", f"{said}: {traceback.format_exc(limit=-4)}"))
                break
            judge.see(said, reply, model.was_told)
            model.was_told.clear()
            transcript.append((said.text or said.action, reply.text))
            tally.counts.update(turns=1, requests=requests, refusals=refusals, read_backs_not_agreed=int(unwilling))
            said = None if reply.handed_off else customer.answer(reply)
    assert not model.malformed, f"seed {seed}: a provider would have refused the history"
    tally.counts.update(judge.writes, conversations=1, tool_calls=model.calls.total())
    tally.tools += model.calls
    tally.faults += [(*fault, seed, transcript) for fault in judge.faults]
