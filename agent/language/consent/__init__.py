"""Judges the reply to a read-back, and answers to ordinary yes-or-no questions."""

from collections.abc import Sequence
from typing import get_args

from agent.language.consent.clauses import CLAUSES
from agent.language.consent.details import MARKS, with_details_marked
from agent.language.consent.reasons import reasons_from
from agent.language.consent.values import About, Consent, Shown, Sign
from agent.language.consent.yes_no import read_yes_no
from agent.language.grammar import Terms, read_terms
from agent.language.lexicon import LANGUAGES, load_lexicon
from agent.language.text import tokenize

__all__ = ["About", "Consent", "Shown", "could_agree", "judge_consent", "read_yes_no"]

_AGREEING = ["yes", "firm", "good", "faint", "suits", "regretful_yes", "will_come", "see_you", "it_is", "settle_on"]
_AGREEING += ["proceed", "agree_to", "book", "move", "cancel", "change", "amend", "restore"]


def judge_consent(text: str, *, language: str, about: About = "book", shown: Shown | None = None) -> Consent:
    """Judge the reply to a read-back, clause by clause.

    It is a yes only if one clause agrees to this very action, every day, time, person, service and price matches
    `shown`, and each other clause is courtesy or a reason that raises no objection. With no `shown`, nothing matches.
    """
    terms = read_terms(text, "consent", language)
    if not _holds_back(terms) and not any(mark in text for mark in MARKS):
        if _agrees([token.text for token in tokenize(text)], language, about, with_reasons=False):
            return Consent.YES
        may_be_wordy = about == "book" or (about == "move" and not terms.has("unchanged"))
        if may_be_wordy and _is_a_wordy_yes(text, language):
            return Consent.YES
        words = with_details_marked(text, language, shown)
        if words and _agrees(words, language, about, with_reasons=True):
            return Consent.YES
    return Consent.NO if _refuses(terms, about) else Consent.UNCLEAR


def could_agree(text: str) -> bool:
    """Whether some read-back, in some language, might be agreed to by these words."""
    return any(
        read_terms(text, "consent", language).has(*_AGREEING)
        or any(judge_consent(text, language=language, about=about) is Consent.YES for about in get_args(About))
        for language in LANGUAGES
    )


def _agrees(words: Sequence[str], language: str, about: About, *, with_reasons: bool) -> bool:
    """Tries every way to cut the reply into clauses, end to end."""
    lexicon, reasons = load_lexicon("consent", language), load_lexicon("reasons", language)
    corrected = [lexicon.correct(word) for word in words]
    spelled = [reasons.correct(word) for word in words] if with_reasons else []
    phrases = [list(lexicon.starting_at(corrected, index)) for index in range(len(words) + 1)]
    reached: dict[int, set[Sign]] = {0: {Sign.NONE}}
    for start in range(len(words)):
        if start not in reached:
            continue
        clauses = set(CLAUSES.starting_at(corrected, phrases, start, about))
        before = lexicon.phrases.get((corrected[start - 1],), {}) if start else {"pause": ""}
        # In "confirm my wife is booked", what follows the verb is its object.
        if with_reasons and ("transitive" not in before or "speaker" in reasons.longest(spelled, start)[1]):
            is_set_apart = not before.keys().isdisjoint(("pause", "link", "firm", "apology", "regret", "courtesy"))
            clauses.update(reasons_from(spelled, start, reasons, about, is_set_apart=is_set_apart))
        for end, sign in clauses:
            reached.setdefault(end, set()).update(signs | sign for signs in reached[start])
    return any(_is_enough(signs, about) for signs in reached.get(len(words), ()))


def _is_enough(signs: Sign, about: About) -> bool:
    if Sign.ORDER in signs:
        return True
    if signs & (Sign.STORY | Sign.ASIDE) and Sign.FIRM not in signs:
        return False
    if Sign.ASIDE in signs and Sign.REASON not in signs:
        return False  # A "yes" may be meant for someone else in the room.
    if Sign.CLASH in signs and Sign.WHEN in signs:
        return False
    # "Thursday is fine" and "Sam is fine" may praise the booking as it stands.
    if about in ("cancel", "amend"):
        may_praise_it = bool(signs & (Sign.WHEN | Sign.THING))
    else:
        may_praise_it = about == "move" and Sign.THING in signs and Sign.WHEN not in signs
    return Sign.FIRM in signs and Sign.MILD not in signs if may_praise_it else bool(signs & (Sign.FIRM | Sign.MILD))


def _is_a_wordy_yes(text: str, language: str) -> bool:
    """A firm "yes," then approval among words that, in any order, can neither deny, ask, defer nor name anything."""
    terms = read_terms(text, "harmless", language)
    rest = Terms(term for term in terms[2:] if not term.has("pause"))
    if not (terms.at(0).has("firm") and terms.at(1).has("pause") and rest.has("approves")):
        return False
    is_a_question = rest[0].has("verb") and rest.at(1).has("pronoun")
    is_cut_short = not rest[-1].has("approves", "ends")
    return all(term.has("approves", "ends", "harmless") for term in rest) and not (is_a_question or is_cut_short)


def _holds_back(terms: Terms) -> bool:
    """True of sarcasm ("yeah right"), courtesy ("oui bonjour"), a wish ("ça serait mieux") and a cut-off "ok and"."""
    words = Terms(term for term in terms if not term.has("pause", "courtesy"))
    return (
        not words
        or words.has("doubt")
        or words[0].has("wish")
        or words[-1].has("ellipsis", "filler")
        or terms[-1].has("link")
    )


def _refuses(terms: Terms, about: About) -> bool:
    """Whether the reply opens or ends on a refusal, or holds one and no yes."""
    words = Terms(term for term in terms if not term.has("pause", "courtesy", "apology"))
    opposite: tuple[str, ...] = (
        ("cancel",) if about in ("book", "restore") else ("keep", "unchanged", "nothing_to_change")
    )
    opposite += ("cancel",) * (about == "move")
    if about == "cancel" and words.has("cannot_come") and not words.has(*opposite):
        return False  # "No, I can't come" is no reason to keep the booking.
    if words.at(0).has("no") and words.has("proceed", about) and not words.has("negation", *opposite):
        return False  # "No that's great, go ahead."
    if words.at(0).has("no", *opposite) or words.at(len(words) - 1).has("no"):
        return True
    return words.has("no", "negation", *opposite) and not words.has("yes", "firm", "doubt")
