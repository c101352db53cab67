"""Judges the reply to a read-back, and answers to ordinary yes-or-no questions."""

from enum import Enum, StrEnum, auto
from typing import Literal

from agent.language.grammar import Grammar, Match, Terms, read_terms

About = Literal["book", "move", "cancel"]


class Consent(StrEnum):
    YES = "yes"
    NO = "no"
    UNCLEAR = "unclear"


class _Clause(Enum):
    AGREEMENT = auto()
    COURTESY = auto()


_CLAUSES: Grammar[str, _Clause] = Grammar()


def judge_consent(text: str, *, language: str, about: About = "book") -> Consent:
    """Judge the reply to a read-back of a booking, a move or a cancellation.

    It is a yes only if every word belongs to a clause of agreement or of courtesy, and at least one agrees. So a
    number, a day, a condition, a question mark or any unknown word withholds it, without having to be foreseen.
    """
    terms = read_terms(text, "consent", language)
    clauses = list(_CLAUSES.find(terms, about))
    understood = sum(len(match.taken) for match, _ in clauses)
    if understood == len(terms) and any(clause is _Clause.AGREEMENT for _, clause in clauses):
        return Consent.YES
    return Consent.NO if _refuses(terms, about) else Consent.UNCLEAR


def _refuses(terms: Terms, about: str) -> bool:
    """Whether the reply opens or ends on a refusal, or holds one and no yes."""
    words = Terms(term for term in terms if not term.has("pause", "courtesy"))
    opposite = "keep" if about == "cancel" else "cancel"
    if words.at(0).has("no", opposite) or words.at(len(words) - 1).has("no"):
        return True
    return words.has("no", "negation", opposite) and not words.has("yes", "doubt")


@_CLAUSES.rule("sigh? yes", "yes pause? echo for_me?")
def _plain_yes(match: Match, about: str) -> _Clause:
    """An echo agrees after a yes, and could mean anything alone: "oui ça va"."""
    return _Clause.AGREEMENT


@_CLAUSES.rule(
    "subject? all? is? all|very? very? good very? for_me? very?",
    "subject_is is? all|very? very? good very? for_me? very?",
    "subject_is|is is? all|very? very? faint very? for_me?",
    "subject all? is all|very? faint very? for_me?",
    "all|very faint very? for_me?",
    "subject? all? very? will? suits very? good|faint|well? for_me?",
    "subject_is the_right_one for_me?",
    "subject is the_right_one for_me?",
    "yes for_me|very",
)
def _approval(match: Match, about: str) -> _Clause:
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


@_CLAUSES.rule("courtesy|pause|faint")
def _courtesy(match: Match, about: str) -> _Clause:
    return _Clause.COURTESY


@_CLAUSES.rule("link")
def _link(match: Match, about: str) -> _Clause | None:
    """A reply that stops at "ok and" has more to say."""
    return None if match.after().has("edge") else _Clause.COURTESY


@_CLAUSES.rule("keeps_the_visit")
def _looking_forward(match: Match, about: str) -> _Clause | None:
    return None if about == "cancel" else _Clause.COURTESY


def read_yes_no(text: str, *, language: str) -> bool | None:
    """Read the answer to an ordinary question, leniently: "oui mon médecin me l'a faite", "pas encore".

    None when it says neither, or hesitates. Never use it for consent.
    """
    terms = read_terms(text, "answers", language)
    if terms.has("doubt"):
        return None
    for yes, no in (("yes", "no"), ("having", "negation")):
        if telling := [term for term in terms if term.has(yes, no)]:
            if yes == "having":
                return None if terms.has("question") else not terms.has(no)
            contradicted = telling[0].has(yes) and terms.has("but") and terms.has("lacking")
            return None if contradicted else telling[0].has(yes)
    return None
