"""One turn's working copy of the memory, shared by the planners, the tools and the reply."""

from copy import deepcopy
from datetime import date, datetime
from functools import cached_property

from django.utils import timezone

from agent.exchange import Button, HandOver, Incoming, Trace
from agent.language.tongue import detect_language
from agent.reading import Reading, read_message
from agent.repository import BookingRepository
from agent.state import Ask, Draft, Memory
from bookings.actors import Actor, ActorKind, Channel, Proof
from bookings.contacts import Contact, is_mobile
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Service

# A caller's number can be forged, so a call is not among them.
_PROVE_THE_SENDER = (Channel.SMS, Channel.WHATSAPP)


class Turn:
    def __init__(self, incoming: Incoming, memory: Memory, repository: BookingRepository) -> None:
        self.incoming = incoming
        self.repository = repository
        self.catalogue = repository.catalogue()
        self.now = timezone.now()
        self.trace = Trace()
        self.rounds = 0

        spoken = memory.language or incoming.language or self.catalogue.language
        memory.language = detect_language(incoming.text, current=spoken)
        # A caller's recap goes by SMS, so one on a landline is asked for a number.
        if incoming.channel is not Channel.CALL or is_mobile(incoming.sender):
            memory.customer.phone = memory.customer.phone or incoming.sender
        # A read-back is good for one reply. Unless this turn writes another, none is left to agree to.
        self.awaited, memory.read_back = memory.read_back, None
        self.before = deepcopy(memory)
        self.memory = memory
        asked = self.service and self.service.question(memory.question)
        if asked and asked.refusal and not incoming.in_turn:
            self.before.question = ""  # An "ok" sent before the question vouches for no prerequisite.

        self.facts: list[str] = []
        self.extra_buttons: list[Button] = []
        # Words that lead into the closing question, such as why the search widened or the read-back's terms.
        self.lead = ""
        # Set by a tool that decides how the reply ends, in place of the next missing thing.
        self.closing: Ask | None = None
        self.says_no_more = False
        self.was_useful = memory.language != spoken
        self.has_searched = False
        self.fell_short = False
        self.listed: list[BookingRecord] = []
        self.booking = ""
        self.hand_over: HandOver | None = None

    @property
    def draft(self) -> Draft:
        return self.memory.draft

    @property
    def service(self) -> Service | None:
        return self.catalogue.service_by_key.get(self.draft.service)

    @property
    def today(self) -> date:
        return self.catalogue.local_date(self.now)

    @cached_property
    def reading(self) -> Reading:
        """What code reads in the customer's own words."""
        return read_message(self.incoming.text, self.catalogue, self.before, self.today)

    @cached_property
    def proof(self) -> Proof | None:
        identity = self.memory.identity
        if identity.verified and (proof := self.repository.find_proof(identity.verification)):
            return proof
        if self.incoming.sender and self.incoming.channel in _PROVE_THE_SENDER:
            proof = self.repository.proof_of_sender(self.incoming.sender)
            return proof if proof.is_customer else None
        return None

    @property
    def actor(self) -> Actor:
        return Actor(ActorKind.CUSTOMER, self.incoming.channel, visitor=self.incoming.visitor, proof=self.proof)

    @property
    def contact(self) -> Contact:
        customer = self.memory.customer
        return Contact(customer.name, customer.phone, customer.email, self.memory.language)

    def reachable_bookings(self) -> list[BookingRecord]:
        """The only bookings that this conversation may see or change, in order of time."""
        return self.repository.bookings(self.memory.identity.references, self.proof)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.catalogue.zone)

    def say(self, fact: str) -> None:
        if fact and fact not in self.facts:
            self.facts.append(fact)

    def answer(self, fact: str) -> None:
        """Says something that the customer asked for, which counts as progress."""
        self.say(fact)
        self.was_useful = True

    def end_on(self, fact: str, ask: Ask = Ask.ANYTHING) -> None:
        """Makes this the reply's last word."""
        self.say(fact)
        self.closing, self.says_no_more = ask, True

    def finish(self) -> None:
        """Closes the request in hand. The customer's details stay for the next."""
        self.memory.draft = Draft()
        self.memory.has_finished_something = self.was_useful = True
