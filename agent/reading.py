"""Reads one message for everything that it gives. Each reader hides what it took, so a word counts once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from agent.language.answers import gives_a_size_or_option, read_answers
from agent.language.choices import read_choice
from agent.language.consent import Consent, judge_consent, read_yes_no
from agent.language.contacts import Address, Phone, read_address, read_email, read_name, read_phone
from agent.language.grammar import read_terms
from agent.language.intents import Intent, Intents, read_intents
from agent.language.names import read_leftover_name, respell
from agent.language.phrases import content_words
from agent.language.repeats import Repeat, read_repeat, read_visits
from agent.language.services import ServiceMatch, TechnicianMatch, match_service, match_technician
from agent.language.text import Span, blank
from agent.language.when import When, read_when
from agent.state import Ask, Goal, Memory
from bookings.scheduling.answers import Answer
from bookings.scheduling.catalogue import Catalogue, QuestionType, Service

_LINK = re.compile(r"https?://\S+|(?<![\w@.-])[\w-]{32}(?![\w@-])", re.ASCII)
_TOKEN = re.compile(r"(?<![\w-])[\w-]{32}(?![\w-])", re.ASCII)
_CODE = re.compile(r"(?<![0-9])(?<![0-9][ .-])[0-9](?:[ -]?[0-9]){5}(?![ .-]?[0-9])")
_SMALL_TALK = {Intent.GREETING, Intent.THANKS, Intent.CORRECTION, Intent.SOMEONE_ELSE}
_MONTH_FIRST = ("US",)
_MOST_TOKENS = 3
_LONGEST_STREET = 60


@dataclass(kw_only=True)
class Reading:
    """`choice` is an index among the slots or bookings last listed. `unread` counts the telling words left over."""

    intents: Intents = field(default_factory=Intents)
    yes: bool | None = None
    tokens: tuple[str, ...] = ()
    code: str = ""
    name: str = ""
    phone: Phone | None = None
    email: str = ""
    address: Address | None = None
    service: ServiceMatch = field(default_factory=ServiceMatch)
    technician: TechnicianMatch = field(default_factory=TechnicianMatch)
    answers: dict[str, Answer] = field(default_factory=dict)
    repeat: Repeat | None = None
    choice: int | None = None
    when: When = field(default_factory=When)
    enquiry: str = ""
    unread: int = 0

    def wants(self, *intents: Intent) -> bool:
        return not self.intents.found.isdisjoint(intents)


def read_message(text: str, catalogue: Catalogue, memory: Memory, today: date) -> Reading:
    return _Reader(text, catalogue, memory, today).read() if text else Reading()


class _Reader:
    def __init__(self, text: str, catalogue: Catalogue, memory: Memory, today: date) -> None:
        self.text = self.rest = text
        self.catalogue, self.memory, self.today = catalogue, memory, today
        self.language, self.asking, self.draft = memory.language, memory.asking, memory.draft
        self.reading = Reading()

    def read(self) -> Reading:
        self._secrets()
        self._name_and_intents()
        self._contacts()
        service = self._service()
        self._answers(service)
        self._technician()
        self._days_and_times()
        self._leftover_name()
        self.reading.yes = read_yes_no(self.rest, language=self.language)
        if self.reading.yes is None and judge_consent(self.text, language=self.language) is Consent.YES:
            self.reading.yes = True
        self.reading.unread = self._unread()
        return self.reading

    def _unread(self) -> int:
        if not any(map(str.isalpha, self.rest)):
            return 0
        courtesies = read_terms(self.rest, "consent", self.language)
        self._hide(*self.reading.intents.spans, *((term.start, term.end) for term in courtesies if term.tags))
        return sum(word.key.isalpha() and not word.term.tags for word in content_words(self.rest, self.language))

    def _hide(self, *spans: Span) -> None:
        self.rest = blank(self.rest, spans)

    def _secrets(self) -> None:
        links = list(_LINK.finditer(self.text))
        self.reading.tokens = tuple(token for link in links for token in _TOKEN.findall(link[0]))[:_MOST_TOKENS]
        self._hide(*(link.span() for link in links))
        identity = self.memory.identity
        if identity.verification and self.asking is Ask.CODE and (code := _CODE.search(self.rest)):
            self.reading.code = re.sub(r"\D", "", code[0])
            self._hide(code.span())

    def _name_and_intents(self) -> None:
        """A name may be any word ("Bill Price"), and a bare reply is a name only if it is nothing else."""
        email = read_email(self.rest)
        words = blank(self.rest, [email.span] if email else [])
        intents = read_intents(words, language=self.language)
        is_bare = words.istitle() or not (intents.found - _SMALL_TALK or intents.enquiries)
        name = read_name(
            blank(self.rest, intents.enquiries), language=self.language, expected=self.asking is Ask.NAME and is_bare
        )
        if name and self._is_only_a_time(self.rest[slice(*name.span)]):
            name = None
        if "name" in intents.details and self.asking is not Ask.NAME and not (name and " " in name.text):
            name = respell(self.memory.customer.name, blank(words, intents.detail_spans)) or name
        if name and (self.asking is Ask.NAME or not self._is_the_business_own(name.text)):
            self.reading.name = name.text
            self._hide(name.span)
            intents = read_intents(blank(words, [name.span]), language=self.language)
        if email:
            self.reading.email = email.address
            self._hide(email.span)
        self.reading.intents = intents
        self.reading.enquiry = " ".join(self.text[start:end].strip() for start, end in intents.enquiries)

    def _leftover_name(self) -> None:
        """Whoever gives a number or an e-mail address mostly gives a name beside it, with or without "I am"."""
        reading = self.reading
        if reading.name or self.memory.customer.name or not (reading.phone or reading.email):
            return
        if name := read_leftover_name(self.rest, language=self.language):
            reading.name = name.text
            self._hide(name.span)

    def _is_only_a_time(self, words: str) -> bool:
        """True of "la semaine d'après" in reply to "what name?", and not of "April May"."""
        return not words.istitle() and not blank(words, self._when(words, expected=False).spans).strip()

    def _is_the_business_own(self, name: str) -> bool:
        """True of "c'est Claire Morel" when she works here, and of "for sofa cleaning"."""
        if name.casefold() in self.text and match_service(name, self.catalogue.services, language=self.language).sure:
            return True
        return any(name.casefold() == technician.name.casefold() for technician in self.catalogue.technicians)

    def _contacts(self) -> None:
        catalogue, reading = self.catalogue, self.reading
        reading.phone = read_phone(self.rest, country=catalogue.country)
        if reading.phone and not reading.phone.number and self.asking in (Ask.ADDRESS, Ask.ANSWER):
            reading.phone = None
        if reading.phone:
            self._hide(reading.phone.span)
        self._hide(*reading.intents.noise)
        if any(service.at_customer for service in catalogue.public_services):
            expected = self.asking is Ask.ADDRESS and not reading.enquiry
            reading.address = read_address(
                self.rest, postcodes=catalogue.travel.postcodes, country=catalogue.country, expected=expected
            )
            self._hide(*(reading.address.spans if reading.address else ()))
            if expected and not (reading.address and reading.address.line):
                self._street_in_any_form()
        self._drop_requests_put_as_questions()
        self._hide(*reading.intents.enquiries)

    def _street_in_any_form(self) -> None:
        """Asked for the street, a customer gives it, whether or not it looks like one. The read-back shows it."""
        reading, line = self.reading, " ".join(self.rest.split()).strip(" ,.")
        is_only_part_missing = bool(self.draft.postcode or reading.address) and not self.draft.line
        is_something_else = reading.intents.found or read_yes_no(line, language=self.language) is not None
        is_numbered = bool(re.match(r"[0-9]+,? \w", line))
        has_words = any(word.key.isalpha() and not word.term.tags for word in content_words(line, self.language))
        fits = is_numbered or (has_words and " " in line and not self._when(line, expected=False))
        if is_only_part_missing and fits and not is_something_else and len(line) <= _LONGEST_STREET:
            reading.address, self.rest = replace(reading.address or Address(), line=line), " " * len(self.rest)

    def _drop_requests_put_as_questions(self) -> None:
        """A question such as "is there anything on Friday?" is for the calendar, not the documents."""
        reading = self.reading
        kept = tuple(span for span in reading.intents.enquiries if not self._is_a_request(self.rest[slice(*span)]))
        reading.intents = replace(reading.intents, enquiries=kept)
        reading.enquiry = " ".join(self.text[start:end].strip() for start, end in kept)

    def _is_a_request(self, question: str) -> bool:
        when = self._when(question, expected=False)
        rest = content_words(blank(question, when.spans), self.language)
        services = match_service(question, self.catalogue.public_services, language=self.language)
        if services.sure and services.spans and not self.draft.service:
            service = self.catalogue.service_by_key[services.keys[0]]
            if gives_a_size_or_option(rest, service, self.language) or self._says_no_more(question, services.spans, 0):
                return True
        if current := self.catalogue.service_by_key.get(self.draft.service):
            choices = [each for each in current.questions if each.type is not QuestionType.YES_NO]
            read = read_answers(question, choices, language=self.language, known=self.draft.answers)
            if read.values and self._says_no_more(question, read.spans, 1):  # "Can you throw in the oven?"
                return True
        proposes_a_change = self.draft.begun and self.reading.wants(Intent.CORRECTION)
        return bool(when) and (
            bool(services.keys) or proposes_a_change or sum(not word.term.tags for word in rest) <= 1
        )

    def _says_no_more(self, question: str, spans: Iterable[Span], spare_words: int) -> bool:
        rest = content_words(blank(question, spans), self.language)
        unknown = sum(word.key.isalpha() and not word.term.tags for word in rest)
        return unknown <= spare_words and not any(word.term.has("informs") for word in rest)

    def _service(self) -> Service | None:
        """The service that the message is about. Once one is chosen, a passing word does not replace it."""
        current = self.catalogue.service_by_key.get(self.draft.service)
        among = self.draft.candidates if self.asking is Ask.SERVICE else ()
        # "First time" is noise to a date, and may well name a service.
        shown = [span for span in self.reading.intents.noise if span not in self.reading.intents.sums]
        words = "".join(
            original if any(start <= at < end for start, end in shown) else kept
            for at, (original, kept) in enumerate(zip(self.text, self.rest, strict=True))
        )
        match = match_service(words, self.catalogue.public_services, language=self.language, among=among)
        if self.asking is Ask.SERVICE and not match.sure and (key := self._service_by_rank()):
            match = ServiceMatch((key,), sure=True, spans=((0, len(self.text)),))
        if current and not (current.key not in match.keys and match.spans and self._asks_for_another(match)):
            return current
        self.reading.service = match
        return self.catalogue.service_by_key[match.keys[0]] if match.sure else None

    def _service_by_rank(self) -> str:
        """For a reply that is only "the second", among the services as they were listed."""
        listed = self.draft.candidates if len(self.draft.candidates) > 1 else []
        keys = listed or [service.key for service in self.catalogue.public_services]
        words = [word for word in content_words(self.rest, self.language) if not word.is_common]
        rank = words[0].term.number if len(words) == 1 else None
        return keys[int(rank.value) - 1] if rank and rank.value in range(1, len(keys) + 1) else ""

    def _asks_for_another(self, match: ServiceMatch) -> bool:
        rest = content_words(blank(self.rest, match.spans), self.language)
        stands_alone = all(word.term.tags for word in rest)
        if self.asking is Ask.ANSWER:
            stands_alone = all(word.is_common or word.key in ("un", "une") for word in rest)
        return stands_alone or self.reading.wants(Intent.CORRECTION, Intent.BOOK, Intent.ANOTHER, Intent.PRICE)

    def _answers(self, service: Service | None) -> None:
        if service and self.draft.goal.is_new_visit:
            is_current = service.key == self.draft.service
            read = read_answers(
                self.rest,
                service.questions,
                language=self.language,
                asked=self.memory.question if is_current and self.asking is Ask.ANSWER else "",
                known=self.draft.answers if is_current else {},
            )
            self.reading.answers = read.values
            self._hide(*read.spans)
        self._hide(*self.reading.service.spans)

    def _technician(self) -> None:
        self.reading.technician = match_technician(self.rest, self.catalogue.technicians, language=self.language)
        # Commas, or "Madame Morel mardi" would leave a Madame Mardi, and "pas Claire mardi" rule Tuesday out.
        self.rest = blank(self.rest, self.reading.technician.spans, ",")

    def _days_and_times(self) -> None:
        reading = self.reading
        if self.draft.goal is Goal.BOOK and (repeat := read_repeat(self.rest, language=self.language)):
            reading.repeat = repeat
            self._hide(*repeat.spans)
        elif self.draft.repeat and (visits := read_visits(self.rest, language=self.language)):
            reading.repeat, self.rest = replace(self.draft.repeat, count=visits), ""
        if listed := self._on_offer():
            local = [start.astimezone(self.catalogue.zone) for start in listed]
            reading.choice = read_choice(self.rest, language=self.language, today=self.today, offered=local)
            if len(listed) == 1 and judge_consent(self.text, language=self.language) is Consent.YES:
                reading.choice = 0
        if reading.choice is None:
            reading.when = self._when(self.rest, expected=self.asking in (Ask.WHEN, Ask.CHOICE))
            self._hide(*reading.when.spans)
            if self.asking is Ask.PHONE and reading.phone and not (reading.when.date or reading.when.weekdays):
                reading.when = When()  # Hours given with a number say when to ring.
        else:
            self.rest = ""

    def _on_offer(self) -> list[datetime]:
        if self.asking is Ask.BOOKING:
            return list(self.draft.listed.values())
        reconsiders = self.asking is Ask.CHANGE or self.reading.wants(Intent.CORRECTION)
        return self.draft.offered if self.asking is Ask.CHOICE or (reconsiders and len(self.draft.offered) > 1) else []

    def _when(self, text: str, *, expected: bool) -> When:
        day_first = self.language == "fr" or self.catalogue.country not in _MONTH_FIRST
        return read_when(text, language=self.language, today=self.today, day_first=day_first, expected=expected)
