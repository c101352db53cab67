"""Judges a clause with unknown words in it, which may stand beside an agreement only as a reason or an apology.

Such a clause is known by its small words: how it opens, and whether any of them asks, denies, defers or corrects.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from agent.language.consent.values import About, Sign
from agent.language.grammar import Term, Terms
from agent.language.lexicon import Lexicon

_MOST_WORDS = 24
_SUBJECTS = ("courteous", "rebooks", "speaker", "possessive", "article", "pronoun", "when", "former")


def reasons_from(
    words: Sequence[str], start: int, lexicon: Lexicon, about: About, *, is_set_apart: bool
) -> Iterator[tuple[int, Sign]]:
    """Each place at which a reason that begins at `start` can end, with what it amounts to.

    One that `is_set_apart` from the words before it needs no subject: "yes, can't make it".
    """
    parts = [Terms()]
    index = start
    while index - start <= _MOST_WORDS:
        length, tags = lexicon.longest(words, index)
        term = Term(" ".join(words[index : index + max(length, 1)]), index, index + max(length, 1), tags)
        if index == start and not (is_set_apart or term.has(*_SUBJECTS)):
            return
        is_over = index == len(words) or term.has("pause")
        if (is_over or term.has("link")) and (sign := _sign(parts, about)) is not None:
            yield index, sign
        if is_over or term.has("objection") or not (term.tags or term.text.isalpha()):
            return
        # A day may stand before its clause: "mardi je ne peux pas".
        goes_on = all(each.has("when", "former", "article", "touchy") for each in parts[-1]) or _says_when_to_rebook(
            parts[-1]
        )
        if term.has("speaker", "because", "rebooks") and not goes_on:
            parts.append(Terms())
        if not term.has("because"):
            parts[-1].append(term)
        index = term.end


def _says_when_to_rebook(part: Terms) -> bool:
    return part.at(0).has("rebooks") and part[-1].has("timing")


def _sign(parts: list[Terms], about: About) -> Sign | None:
    total = Sign.NONE
    for part in parts if parts[-1] or len(parts) == 1 else parts[:-1]:
        if not part or (sign := _sign_of_one(part, about)) is None:
            return None
        total |= sign
    return total


def _sign_of_one(part: Terms, about: About) -> Sign | None:
    if part[0].has("rebooks"):
        return Sign.REASON if about == "cancel" and not part.has("when", "negation", "topic") else None
    if part.has("timing"):
        return None
    if part[0].has("courteous"):
        fits = part[0].tags["courteous"] in ("any", about) and not part.has("negation", "unable", "busy", "attend")
        return Sign.NONE if fits and len(part) > 1 else None
    if part.has("topic") or part[-1].has("link", "article", "possessive", "refusal") or part[0].has("verb"):
        return None
    if part[0].has("speaker") and not _tells_how_things_stand(part):
        return None
    if about == "cancel":
        return _for_cancelling(part)
    if part.has("touchy"):
        return None
    return _for_moving(part) if about == "move" else _for_coming(part, about)


def _tells_how_things_stand(part: Terms) -> bool:
    """False of what customers are doing or will do, which may be to think it over, or to find a way to come."""
    opening = Terms(part[:4])
    if any(not term.tags and term.text.endswith("ing") for term in part[1:3]) and not part.has("glad", "negation"):
        return False
    if part[0].has("future"):
        return part.at(1).has("be", "glad", "free", "unable", "must_go")
    if opening.has("state", "negation", "unable", "glad", "free") or any(map(_is_past, opening)):
        return True
    return part.at(1).has("busy", "mishap", "auxiliary", "attend")


def _for_cancelling(part: Terms) -> Sign | None:
    """Coming, needing and being free may only be denied, and being busy may not."""
    denials = sum(term.has("negation", "unable") for term in part)
    if part.has("glad", "former") or denials > 1 or (part.has("negation") and part.has("busy", "mishap")):
        return None
    if any(term.has("attend", "free") and not (term.has("auxiliary") and part.has("busy")) for term in part):
        if part.has("unable"):
            return Sign.REASON
        # With a mere "ok", "no need" may be about cancelling. In "nothing stops me coming", coming is not denied.
        is_denied = any(
            (one.has("negation") and other.has("attend", "free")) or (one.has("attend") and other.has("negation"))
            for one, other in pairwise(part)
        )
        return Sign.REASON | Sign.STORY if is_denied else None
    if part.has("lifted"):
        return None
    if part.has("mishap", "gives_away"):
        return Sign.REASON
    if part.has("unable", "busy"):
        return Sign.REASON | Sign.STORY
    return None if part.has("when", "touchy") else _neutral(part, "cancel")


def _for_moving(part: Terms) -> Sign | None:
    """The old time may be named only to be given up, and the new one only to be welcomed."""
    troubles = sum(term.has("unable") for term in part) + part.has("busy", "mishap")
    if part.has("lifted"):
        return None
    if part.has("former"):
        if part.has("when", "glad", "negation") or troubles > 1:
            return None
        is_an_engagement = (
            part[0].has("speaker", "possessive") and not part.has("attend", "free") and any(not t.tags for t in part)
        )
        return Sign.REASON if troubles else Sign.STORY if is_an_engagement else None
    if part.has("negation", "unable"):
        return None
    if troubles:
        return None if part.has("when", "that_day", "glad", "free", "attend") else Sign.STORY | Sign.CLASH
    if part.has("attend", "free") and not part.has("when", "that_day", "glad"):
        return None  # "I can come" may mean that the old time suits again.
    return _for_coming(part, "move")


def _for_coming(part: Terms, about: About) -> Sign | None:
    if part.has("negation", "unable", "former", "gives_away") or (part.has("busy") and not part.has("eases")):
        return None
    is_glad = part.has("glad") and (part[0].tags or _is_a_statement(part, about))
    if is_glad or (part.has("free") and part.has("speaker")):
        return Sign.STORY if part.has("loose") else Sign.REASON
    return None if part.has("when", "thing", "that_day", "free", "wish") else _neutral(part, about)


def _neutral(part: Terms, about: About) -> Sign | None:
    if _is_a_statement(part, about) and not part.has("loose"):
        return Sign.STORY
    # With no verb it names something, and after "it is" or "for" it describes what is wanted.
    describes = part[0].has("preposition") or (
        part[0].has("pronoun") and part.has("article", "possessive", "indefinite")
    )
    has_a_verb = part.has("speaker", "verb", "state", "negation", "pronoun") or any(map(_is_past, part))
    is_a_note = about not in ("move", "cancel") and part[0].has("article", "pronoun")
    return Sign.ASIDE if len(part) > 1 and has_a_verb and not (describes or is_a_note) else None


def _is_a_statement(part: Terms, about: About) -> bool:
    """A subject and a verb. "The big one" and "it's for my son" correct the read-back, and explain nothing."""
    if part[0].has("speaker"):
        return len(part) > 1
    verb = next((index for index, term in enumerate(part) if index and (term.has("verb") or _is_past(term))), 0)
    if part[0].has("possessive"):
        return verb > 1
    if about == "cancel" and len(part) > 1 and _is_past(part[0]):
        return True
    # In a new booking, "the door is blue" is a note that the office should get.
    return about in ("move", "cancel") and (verb > 1 if part[0].has("article") else verb == 1 and not part[0].tags)


def _is_past(term: Term) -> bool:
    return not term.tags and term.text.endswith("ed")
