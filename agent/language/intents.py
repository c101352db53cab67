"""What a message wants besides giving details: a person, a price, a change to a booking, an answer to a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from agent.language.grammar import Terms, read_terms
from agent.language.text import Span

_CLAUSE = re.compile(r"(?:[^.,;!?\n]|(?<=[0-9])[.,](?=[0-9]))+[?!.]*")
_MONEY = re.compile(r"[$€£] ?[0-9][0-9.,]*|[0-9][0-9.,]* ?(?:[$€£%]|(?:euros?|dollars?|bucks|balles|eur|usd)\b)", re.I)

_LAST_HOUR = 24
_LONGEST_BID = 3


class Intent(StrEnum):
    """Each is also a tag in words/*/intents.toml."""

    EMERGENCY = "emergency"
    PERSON = "person"
    NO_RECORDING = "no_recording"
    COMPLAINT = "complaint"
    OBJECTION = "objection"
    PRICE = "price"
    DURATION = "duration"
    HOURS = "hours"
    LOCATION = "location"
    CONTACT = "contact"
    SERVICES = "services"
    TEAM = "team"
    AREA = "area"
    POLICY = "policy"
    ROBOT = "robot"
    WHY_DETAILS = "why_details"
    BOOK = "book"
    ANOTHER = "another"
    CANCEL = "cancel"
    MOVE = "move"
    FIND = "find"
    RECAP = "recap"
    REBOOK = "rebook"
    WAITLIST = "waitlist"
    GIVE_UP = "give_up"
    RESTART = "restart"
    KEEP = "keep"
    HESITATION = "hesitation"
    CORRECTION = "correction"
    ANYONE = "anyone"
    NONE_SUITS = "none_suits"
    SKIP = "skip"
    NO_EMAIL = "no_email"
    NEW_CODE = "new_code"
    SOMEONE_ELSE = "someone_else"
    GREETING = "greeting"
    THANKS = "thanks"
    GOODBYE = "goodbye"


TOPICS = frozenset(
    {
        *(Intent.PRICE, Intent.DURATION, Intent.HOURS, Intent.LOCATION, Intent.CONTACT),
        *(Intent.SERVICES, Intent.TEAM, Intent.AREA, Intent.POLICY, Intent.ROBOT, Intent.WHY_DETAILS),
    }
)
_OWN_BUSINESS = {Intent.FIND, Intent.RECAP, Intent.CANCEL, Intent.MOVE, Intent.REBOOK, Intent.WAITLIST}
_HANDLED = TOPICS | _OWN_BUSINESS | {Intent.PERSON, Intent.OBJECTION, Intent.NEW_CODE, Intent.NONE_SUITS}
_HANDLED |= {Intent.NO_RECORDING}


@dataclass(frozen=True, slots=True)
class Intents:
    """`details` are those mentioned, such as "phone", and `wrong` those said to be wrong.

    `enquiries` are questions for the business's documents, and `reason` says why the customer is coming.
    `noise` would be misread as a day or a quantity, and the `sums` among it even as a service.
    """

    found: frozenset[Intent] = frozenset()
    names_a_booking: bool = False
    details: frozenset[str] = frozenset()
    detail_spans: tuple[Span, ...] = ()
    wrong: frozenset[str] = frozenset()
    enquiries: tuple[Span, ...] = ()
    refers_back: bool = False
    reason: str = ""
    noise: tuple[Span, ...] = ()
    sums: tuple[Span, ...] = ()
    spans: tuple[Span, ...] = ()


def read_intents(text: str, *, language: str) -> Intents:
    terms = read_terms(text, "intents", language)
    found: set[Intent] = set()
    sums = tuple(money.span() for money in _MONEY.finditer(text))
    if terms.has("bargain") and (sums := (*sums, *_bids(terms))):
        found.add(Intent.OBJECTION)
    noise = list(sums)
    wrong: set[str] = set()
    enquiries, reasons = [], []
    for clause in _CLAUSE.finditer(text):
        own = Terms(term for term in terms if clause.start() <= term.start < clause.end())
        meant = _meant(own)
        found |= meant
        if own.has("wrong"):
            wrong |= {term.tags["detail"] for term in own if term.has("detail")}
        if (start := _question_start(own)) is not None and not (meant & _HANDLED or own.has("request")):
            enquiries.append((start, clause.end()))
        elif own.has("ailment"):
            reasons.append(clause[0].strip(" .!"))
        # "I'll tell you tomorrow" asks for no day.
        noise += [(term.start, clause.end()) for term in own if term.has("hesitation") and term.has("defers")]
    idle = (term for term in terms if term.has("not_a_time", "rebook", "goodbye", "greeting"))
    noise += [(term.start, term.end) for term in idle if not term.has("enough")]
    return Intents(
        found=frozenset(found),
        names_a_booking=_names_a_booking(terms),
        details=frozenset(term.tags["detail"] for term in terms if term.has("detail")),
        detail_spans=tuple((term.start, term.end) for term in terms if term.has("detail")),
        wrong=frozenset(wrong),
        enquiries=tuple(enquiries),
        refers_back=any(start <= term.start < end for start, end in enquiries for term in terms if term.has("back")),
        reason=", ".join(reasons),
        noise=tuple(noise),
        sums=sums,
        spans=tuple((term.start, term.end) for term in terms if _TAGS & term.tags.keys() or term.has("booking")),
    )


def _bids(terms: Terms) -> Iterator[Span]:
    """Sums with no currency, as in "for 80 flat". "10 flat" may be an hour, and "80 Flat Rock Road" is a street."""
    for index, term in enumerate(terms):
        after = terms.at(index + 1)
        is_no_hour = term.text.isdecimal() and len(term.text) <= _LONGEST_BID and int(term.text) > _LAST_HOUR
        if is_no_hour and after.has("ends_a_bid") and not terms.at(index + 2).text[:1].isalnum():
            yield term.start, after.end


def _meant(clause: Terms) -> set[Intent]:
    meant = set()
    for index, term in enumerate(clause):
        denied = clause.at(index - 1).has("not") or clause.at(index - 2).has("not")
        for intent in (Intent(tag) for tag in term.tags if tag in _TAGS):
            if not (denied and intent in _DENIABLE):
                meant.add(intent)
            elif intent is Intent.CANCEL:
                meant.add(Intent.KEEP)
    if clause.has("speak") and clause.has("staff") and not clause.has("not"):
        meant.add(Intent.PERSON)
    is_one_word = sum(term.text[0].isalpha() for term in clause) == 1
    details = {term.tags["detail"] for term in clause if term.has("detail")}
    if clause.has("change") and (_names_a_booking(clause) or is_one_word) and details <= {"when", "time"}:
        meant.add(Intent.MOVE)
    asks_about = clause.has("look") and clause.has("booking")
    asks_about |= clause.has("next_one") and (clause.has("wondering") or not clause.has("wanting"))
    if is_one_word and clause.has("summons"):
        meant.add(Intent.PERSON)
    if asks_about and not clause.has("hesitation"):
        meant.add(Intent.FIND)
    if clause.has("send") and clause.has("confirmation"):
        meant.add(Intent.RECAP)
    if clause.has("suppose") and meant & {Intent.CANCEL, Intent.MOVE}:
        meant = meant - {Intent.CANCEL, Intent.MOVE} | {Intent.POLICY}
    return meant


def _names_a_booking(terms: Terms) -> bool:
    """True of "my appointment", and of "my Thursday appointment"."""
    is_mine = (
        terms.at(index - back).has("my") for index, term in enumerate(terms) if term.has("visit") for back in (2, 3)
    )
    return terms.has("booking", "next_one") or any(is_mine)


def _question_start(clause: Terms) -> int | None:
    """Where a question begins. Without a question mark, only words that open or close nothing else count."""
    marked = clause.at(len(clause) - 1).text == "?"
    for index, term in enumerate(clause):
        opens = all(earlier.has("filler", "greeting", "thanks") for earlier in clause[:index])
        if term.has("asks") or (opens and term.has("opens_question")):
            return term.start
        if term.has("closes_question") and 0 < index == sum(each.text[0].isalnum() for each in clause) - 1:
            return clause[0].start
        if marked and term.has("opens_question", "interrogative"):
            return clause[0].start if term.has("interrogative") else term.start
    return None


_TAGS = frozenset(Intent)
_DENIABLE = {Intent.EMERGENCY, Intent.PERSON, Intent.CANCEL, Intent.MOVE, Intent.COMPLAINT, Intent.WAITLIST}
