"""Reads a customer's name."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from agent.language.addresses import street_spans
from agent.language.grammar import Term, Terms, read_terms
from agent.language.lexicon import base_language, is_a_given_name, load_lexicon
from agent.language.text import Span, fold

_MOST_WORDS = 6
_MOST_UNANNOUNCED_WORDS = 4
_WIDEST_SPACE = 2
_LONGEST = 100
_PHONE_START = re.compile(r"[+(]{0,2}[0-9](?:[ .()-]{0,2}[0-9]){8}")


@dataclass(frozen=True, slots=True)
class Name:
    """A name as written, with capitals added if it had none."""

    text: str
    span: Span


def read_name(text: str, *, language: str, expected: bool = False) -> Name | None:
    """The name that a customer gives: "je m'appelle Léa Roy", "im marcus bell 5125550107".

    A bare name is read only when `expected`, that is when the agent has just asked for it. A question, a refusal
    and "je suis disponible jeudi" give None.
    """
    terms = read_terms(text, "names", language)
    if in_two_parts := _first_and_last(text, terms, language):
        return in_two_parts
    found = None
    for index, term in enumerate(terms):
        if term.has("naming", "presenting") and not terms.at(index - 1).has("not"):
            sure = term.has("naming")
            is_vouched_for = sure or expected or is_a_given_name(terms.at(index + 1).text)
            words = _words(text, terms, index + 1, language, sure=is_vouched_for)
            if words and (sure or expected or _is_plausible(text, words, terms, term)):
                found = _name(text, words, terms)
    if found is None and expected:
        return _in_capitals(text, terms, language) or _bare_name(text, terms, language)
    return found or _signature(text, terms, language) or _announcement(text, terms, language)


def read_leftover_name(rest: str, *, language: str) -> Name | None:
    """A full name with no lead-in, in what is left of a message once its other details are blanked out.

    It must stand apart from any sentence, and have capitals or a well-known given name: "[osteo] [friday] leo tran".
    """
    terms = read_terms(rest, "names", language)
    for start, term in enumerate(terms):
        before = terms.at(start - 1)
        if not (before.has("edge", "stop", "for", "introduces") or term.start - before.end > _WIDEST_SPACE):
            continue
        if before.text == "." and terms.at(start - 2).has("title"):
            continue
        words = _words(rest, terms, start, language, sure=is_a_given_name(term.text))
        gaps = (at for at in words[1:] if terms[at].start - terms[at - 1].end > _WIDEST_SPACE)
        words = range(words.start, next(gaps, words.stop))
        if not 1 < len(words) <= _MOST_UNANNOUNCED_WORDS or (term.has("title") and term.has("doctor")):
            continue
        after, ends = terms.at(words.stop), (terms[words[0]], terms[words[-1]])
        stands_apart = after.has("edge", "stop", "closing", "contact") or after.start - ends[1].end > _WIDEST_SPACE
        has_capitals = all(_is_capitalised(rest, end) for end in ends) and not rest.isupper()
        if stands_apart and (has_capitals or any(is_a_given_name(end.text) for end in ends)):
            return _name(rest, words, terms)
    return None


def respell(name: str, text: str) -> Name | None:
    """`name` with one of its words as the message spells it: "Léa Roy" and "c'est Roi avec un i" give "Léa Roi"."""
    for written in re.finditer(r"[^\W\d_]{3,}", text):
        for part in re.finditer(r"[^\W\d_]{3,}", name):
            new, old = written[0].casefold(), part[0].casefold()
            is_near = fold(new)[0] == fold(old)[0] and OSA.distance(fold(new), fold(old)) <= (1 if len(old) < 6 else 2)
            if is_near and new != old and new not in name.casefold().split():
                word = written[0].title() if written[0].islower() else written[0]
                return Name(name[: part.start()] + word + name[part.end() :], written.span())
    return None


def _announcement(text: str, terms: Terms, language: str) -> Name | None:
    """As on the phone: "Sophie Dunn here", "Luc Besson à l'appareil"."""
    for start in range(len(terms)):
        if terms.at(start - 1).has("edge", "stop", "opening") and _is_capitalised(text, terms[start]):
            words = _words(text, terms, start, language, sure=False)
            is_set_apart = terms.at(words.stop).has("announces") and terms.at(words.stop + 1).has("edge", "stop")
            if len(words) > 1 and is_set_apart and _is_capitalised(text, terms[words[-1]]):
                return _name(text, words, terms)
    return None


def _signature(text: str, terms: Terms, language: str) -> Name | None:
    """A capitalised full name after a sign-off, or set apart just before a phone number: "…, Marc Petit, 01 99…"."""
    street_ends = {end for _, end in street_spans(text, language)}
    for index, term in enumerate(terms):
        if not term.has("stop", "sign_off", "for") or terms.at(index - 1).end in street_ends:
            continue
        words = _words(text, terms, index + 1, language, sure=False)
        if len(words) < 2 or text.isupper():
            continue
        is_typed_in_haste = text.islower() and term.has("for") and len(words) == 2
        if not (is_typed_in_haste or all(_is_capitalised(text, terms[at]) for at in (words[0], words[-1]))):
            continue
        after = words.stop + terms.at(words.stop).has("stop")
        following = terms.at(after + (terms.at(after).text in ("at", "au")))
        signs_off = term.has("sign_off") or terms.at(index - 1).has("sign_off")
        if (signs_off and following.has("edge")) or _starts_contact_details(text, following):
            return _name(text, words, terms)
    return None


def _first_and_last(text: str, terms: Terms, language: str) -> Name | None:
    """A name given field by field: "prénom Luc, nom Besson"."""
    fields = {term.tags["field"]: index for index, term in enumerate(terms) if term.has("field")}
    runs = [
        _words(text, terms, fields[field] + 1, language, sure=True) for field in ("first", "last") if field in fields
    ]
    if len(runs) < 2 or not all(runs):
        return None
    first, last = (_name(text, run, terms) for run in runs)
    return Name(f"{first.text} {last.text}", (min(first.span + last.span), max(first.span + last.span)))


def _in_capitals(text: str, terms: Terms, language: str) -> Name | None:
    """A full name that its capitals set apart from any lead-in: "that would be Amy Wu"."""
    if terms.at(len(terms) - 1).text == "?" or terms.has("not", "with"):
        return None
    start = next((at for at in range(1, len(terms)) if _is_capitalised(text, terms[at]) and terms[at].text != "i"), 0)
    lead = [term for term in terms[:start] if term.text[0].isalpha()]
    if not lead or _is_capitalised(text, lead[-1]) or lead[-1].has("particle"):
        return None
    words = _words(text, terms, start, language, sure=True)
    return _name(text, words, terms) if len(words) > 1 and _is_capitalised(text, terms[words[-1]]) else None


def _bare_name(text: str, terms: Terms, language: str) -> Name | None:
    start = 0
    while terms.at(start).has("opening", "stop"):
        start += 1
    words = _words(text, terms, start, language, sure=True)
    if not words:
        return None
    if len(words) == 1 and terms.at(words.stop).text == "," and words.stop + 2 == len(terms):
        given = _words(text, terms, words.stop + 1, language, sure=True)
        if given and base_language(language) == "en":  # "Smith, John"
            last, first = _name(text, words, terms), _name(text, given, terms)
            return Name(f"{first.text} {last.text}", (last.span[0], first.span[1]))
    following = terms.at(words.stop)
    ends_well = following.has("edge", "stop", "closing", "number") or terms.at(words.stop + 1).text in ("@", ".")
    return _name(text, words, terms) if ends_well and following.text != "?" else None


def _words(text: str, terms: Terms, start: int, language: str, *, sure: bool) -> range:
    """The run of terms from `start` that can be a name."""
    while terms.at(start).has("title", "lead_in") or (terms.at(start).text == "." and terms.at(start - 1).has("title")):
        start += 1
    end = start
    while end - start < _MOST_WORDS and _can_be_in_a_name(text, terms, end, start, language, sure):
        end += 1
    while end > start and (
        terms[end - 1].text == "." or (terms[end - 1].has("particle") and not _is_capitalised(text, terms[end - 1]))
    ):
        end -= 1
    is_short = end > start and terms[end - 1].end - terms[start].start <= _LONGEST
    return range(start, end) if is_short and terms[end - 1].end - terms[start].start > 1 else range(0)


def _can_be_in_a_name(text: str, terms: Terms, index: int, start: int, language: str, sure: bool) -> bool:
    term, previous = terms.at(index), terms.at(index - 1)
    if term.text == ".":
        return index > start and (len(previous.text) == 1 or previous.text == "st")  # An initial, or "St. Clair".
    if not term.text.replace(" ", "").isalpha() or _starts_an_email(text, term):
        return False
    if index > start and text[previous.end : term.start] in ("-", "'", "’"):
        return True
    capitalised = _is_capitalised(text, term)
    if capitalised and len(term.text) == 1 and term.text != "i":
        mark, letter = text[term.end : term.end + 1], text[term.end + 1 : term.end + 2]
        if mark == "." or (mark in ("'", "’") and letter.isupper() and not text.isupper()):
            return True  # An initial, or the start of "N'Diaye".
    if term.has("particle"):
        following = terms.at(index + 1)
        leads_on = following.has("particle") or (following.text.isalpha() and not following.tags)
        leads_on |= sure and index > start and following.has("also_a_name")
        return (leads_on and (index > start or capitalised or sure)) or (capitalised and index > start)
    if term.has("also_a_name"):
        return capitalised or sure
    if (
        index > start + 1
        and not capitalised
        and _is_capitalised(text, terms[start])
        and _is_capitalised(text, previous)
    ):
        return False
    if term.tags or _is_a_day_or_time(term, language):
        is_a_surname = (
            index == start + 1 and terms.at(index + 1).has("edge", "stop") and _is_capitalised(text, previous)
        )
        return sure and capitalised and is_a_surname and not term.has("closing")
    return True


def _starts_an_email(text: str, term: Term) -> bool:
    return "@" in text[term.start : term.start + 65].split(maxsplit=1)[0].split(",")[0]


def _is_a_day_or_time(term: Term, language: str) -> bool:
    tags = load_lexicon("when", language).phrases.get((term.text,), {})
    return "doubtful" not in tags and bool(tags.keys() & {"weekday", "relative", "part", "anytime", "weekdays"})


def _is_capitalised(text: str, term: Term) -> bool:
    return text[term.start].isupper()


def _is_plausible(text: str, words: range, terms: Terms, opener: Term) -> bool:
    """After "I'm" or "c'est", a name needs capitals, or else two words that end the clause or precede a number."""
    first, following = terms[words.start], terms.at(words.stop)
    if first.text.endswith("ing") and not _is_capitalised(text, first):
        return False
    if len(words) > 1 and is_a_given_name(first.text):
        return True
    is_personal = opener.tags["presenting"] == "self"
    if _is_capitalised(text, first) and not text.isupper():
        return is_personal or (len(words) > 1 and following.has("edge", "stop", "closing", "number"))
    has_contact = any(_starts_contact_details(text, term) for term in (following, terms.at(words.stop + 1)))
    # "Salut c'est" introduces oneself as "I'm" does, in a message that also gives a number.
    is_personal |= opener.tags["presenting"] == "greeted" and bool(_PHONE_START.search(text))
    return len(words) in (2, 3) and (has_contact or (is_personal and following.has("edge", "stop")))


def _starts_contact_details(text: str, term: Term) -> bool:
    return term.has("contact") or (term.start >= 0 and bool(_PHONE_START.match(text, term.start)))


def _name(text: str, words: range, terms: Terms) -> Name:
    start, end = terms[words.start].start, terms[words.stop - 1].end
    end += terms[words.stop - 1].has("suffix") and text[end : end + 1] == "."
    written = " ".join(text[start:end].split())
    if written.islower():
        particles = {terms[index].text for index in words[1:] if terms[index].has("particle")}
        written = " ".join(word if word in particles else word.title() for word in written.split())
    return Name(written, (start, end))
