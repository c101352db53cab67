"""Judges the reply to a read-back, and answers to ordinary yes-or-no questions."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum, StrEnum, auto
from typing import Literal

from agent.language.grammar import Grammar, Match, Terms, read_terms
from agent.language.text import blank

About = Literal["book", "move", "cancel", "amend", "restore"]


@dataclass(frozen=True, slots=True)
class Shown:
    """What a read-back said, in local time, and the names that it did not say."""

    today: date
    start: datetime | None = None
    former_start: datetime | None = None
    price: Decimal | None = None
    service: str = ""
    people: tuple[str, ...] = ()
    other_people: tuple[str, ...] = ()
    other_services: tuple[str, ...] = ()


class Consent(StrEnum):
    YES = "yes"
    NO = "no"
    UNCLEAR = "unclear"


class _Clause(Enum):
    AGREEMENT = auto()
    COURTESY = auto()


_CLAUSES: Grammar[str, _Clause] = Grammar()


def judge_consent(text: str, *, language: str, about: About = "book", shown: Shown | None = None) -> Consent:
    """Judge the reply to a read-back of a booking, a move or a cancellation.

    It is a yes only if every word belongs to a clause of agreement or of courtesy, and at least one agrees. So a
    number, a day, a condition, a question mark or any unknown word withholds it, without having to be foreseen.
    Beside a firm "yes," the harmless words need form no known clause.
    """
    if shown and shown.start and about != "cancel":
        text = without_farewell(text, language=language, day=shown.start.date(), today=shown.today)
    terms = read_terms(text, "consent", language)
    agrees = _Clause.AGREEMENT in _CLAUSES.cover(text, "consent", language, about)
    if not _holds_back(terms) and (agrees or (about != "cancel" and _is_a_wordy_yes(text, language))):
        return Consent.YES
    return Consent.NO if _refuses(terms, about) else Consent.UNCLEAR


def _is_a_wordy_yes(text: str, language: str) -> bool:
    """A firm "yes," then approval among words that, in any order, can neither deny, ask, defer nor name anything."""
    terms = read_terms(text, "harmless", language)
    rest = Terms(term for term in terms[2:] if not term.has("pause"))
    if not (terms.at(0).has("firm") and terms.at(1).has("pause") and rest.has("approves")):
        return False
    is_a_question = rest[0].has("verb") and rest.at(1).has("pronoun")
    is_cut_short = not rest[-1].has("approves", "ends")
    return all(term.has("approves", "ends", "harmless") for term in rest) and not (is_a_question or is_cut_short)


def without_farewell(text: str, *, language: str, day: date, today: date) -> str:
    """Hides "see you Thursday" if the visit is on a Thursday. Any other day stays, and withholds consent."""
    names = {str(day.weekday()), {0: "today", 1: "tomorrow"}.get((day - today).days)} - {None}
    terms = read_terms(text, "consent", language)
    return blank(text, ((term.start, term.end) for term in terms if term.tags.get("farewell") in names))


def _holds_back(terms: Terms) -> bool:
    """True of sarcasm ("yeah right"), courtesy ("oui bonjour"), a wish ("ça serait mieux") and a cut-off "ok and"."""
    words = Terms(term for term in terms if not term.has("pause", "courtesy"))
    return not words or words.has("doubt") or words[0].has("wish") or words[-1].has("ellipsis") or terms[-1].has("link")


def _refuses(terms: Terms, about: str) -> bool:
    """Whether the reply opens or ends on a refusal, or holds one and no yes."""
    words = Terms(term for term in terms if not term.has("pause", "courtesy"))
    opposite = "keep" if about == "cancel" else "cancel"
    if words.at(0).has("no", opposite) or words.at(len(words) - 1).has("no"):
        return True
    return words.has("no", "negation", opposite) and not words.has("yes", "doubt")


@_CLAUSES.rule("yes", "yes pause? echo for_me?")
def _plain_yes(match: Match, about: str) -> _Clause:
    """An echo agrees after a yes, and could mean anything alone: "oui ça va"."""
    return _Clause.AGREEMENT


@_CLAUSES.rule(
    "subject? all? is? all|very? very? good as_it_is? for_me? as_it_is?",
    "subject all? would_be all|very? very? good|faint as_it_is? for_me? as_it_is?",
    "yes pause? would_be very? good|faint for_me?",
    "yes pause? one_detail is very? good|faint|accurate as_it_is? for_me?",
    "one_detail is|would_be very? fitting as_it_is? for_me?",
    "one_detail very? will? suits very? good|faint|well? as_it_is? for_me?",
    "subject_is very? the_right_one as_it_is? for_me?",
    "subject is|would_be very? the_right_one as_it_is? for_me?",
    "i_am very? very? content with_it for_me?",
    "yes pause? i_am very? very? content",
    "subject_is is? all|very? very? good as_it_is? for_me? as_it_is?",
    "subject_is|is is? all|very? very? faint as_it_is? for_me?",
    "subject all? is all|very? faint as_it_is? for_me?",
    "all|very faint as_it_is? for_me?",
    "subject? all? very? will? suits very? good|faint|well? as_it_is? for_me?",
    "yes pause? subject? should good|faint? for_me?",
    "subject_is|very very? what_i_want for_me?",
    "subject is|would_be very? very? what_i_want for_me?",
    "yes pause? what_i_want",
    "subject? all? seems_like very? what_i_want|the_right_one for_me?",
    "yes pause? i_think subject_is very? superlative for_me?",
    "yes pause? i_think subject is|would_be very? superlative for_me?",
    "you_have subject? all? very? accurate as_it_is?",
    "yes for_me",
)
def _approval(match: Match, about: str) -> _Clause:
    """Finding one detail right ("the time is right") leaves the others open, so it agrees only after a yes."""
    return _Clause.AGREEMENT


@_CLAUSES.rule("lead? lead? proceed|book|move|cancel object? object|booking? for_me?")
def _instruction(match: Match, about: str) -> _Clause | None:
    """An instruction agrees only if it asks for what was read back."""
    if about == "cancel":
        # "I confirm the appointment" would keep it.
        fits = "cancel" in match or ("proceed" in match and "booking" not in match)
    else:
        fits = "proceed" in match or "book" in match or about in match
    return _Clause.AGREEMENT if fits else None


@_CLAUSES.rule("courtesy|pause|link|ellipsis|faint")
def _courtesy(match: Match, about: str) -> _Clause:
    return _Clause.COURTESY


@_CLAUSES.rule("keeps_the_visit")
def _looking_forward(match: Match, about: str) -> _Clause | None:
    return None if about == "cancel" else _Clause.COURTESY


def read_yes_no(text: str, *, language: str, strict: bool = False) -> bool | None:
    """Read the answer to an ordinary question, leniently: "oui mon médecin me l'a faite", "pas encore".

    None when it says neither, or hesitates. Never use it for consent. With `strict`, having something else is not a
    yes ("I have an x-ray"), and neither is a promise ("yes, I'll get one").
    """
    terms = read_terms(text, "answers", language)
    if terms.has("doubt") or (strict and terms.has("promised") and terms.has("yes", "having") and not terms.has("no")):
        return None
    if first := next((term for term in terms if term.has("yes", "no")), None):
        is_taken_back = first.has("yes") and terms.has("but") and terms.has("lacking")
        return None if is_taken_back else first.has("yes")
    if terms.has("having", "negation", "lacking") and not terms.has("question"):
        if terms.has("negation", "lacking"):
            return False
        return True if not strict or any(_has_it(terms, index) for index in range(len(terms))) else None
    return None


def _has_it(terms: Terms, index: int) -> bool:
    term, following = terms[index], terms.at(index + 1)
    return term.has("having") and (term.has("it") or following.has("it") or not following.text[:1].isalnum())
