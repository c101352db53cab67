"""Reads a postal address out of a sentence, in American, Canadian, British and French forms."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from agent.language.grammar import Term, Terms, read_terms
from agent.language.lexicon import is_a_given_name
from agent.language.text import Span

_FIVE_DIGITS = r"[0-9]{5}(?:-[0-9]{4})?"
_POSTCODES = {
    "CA": r"[A-Z][0-9][A-Z][ -]?[0-9][A-Z][0-9]",
    "GB": r"[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][ABD-HJLNP-UW-Z]{2}",
    "FR": r"[0-9]{5}|[0-9]{2} [0-9]{3}(?! [0-9])",
    **dict.fromkeys(("AT", "AU", "BE", "CH", "LU", "NZ"), r"[1-9][0-9]{3}"),
}
_MOST_NAME_WORDS = 7
_MOST_CITY_WORDS = 5
_BEFORE_A_SAINT = ("saint", "sainte", "st", "ste", "san", "santa")


@dataclass(frozen=True, slots=True)
class Address:
    """The parts of an address that a message gives. A listed postcode is spelled as the business lists it."""

    line: str | None = None
    postcode: str | None = None
    city: str | None = None
    spans: tuple[Span, ...] = ()


def read_address(text: str, *, postcodes: Collection[str], country: str, expected: bool = False) -> Address | None:
    """The street line, postcode and city in a message, or None if it has neither a line nor a postcode.

    A postcode outside `postcodes` is returned too, so that it can be refused; but with no street beside it and no
    word such as "zip", only when `expected`. `expected` also admits a street of no known kind, like "12 Bellevue".
    """
    terms = read_terms(text, "addresses", "fr" if country.upper() in ("FR", "BE", "CH", "LU") else "en")
    listed = {_compact(code): code for code in postcodes}
    streets = [street for street in _streets(text, terms) if not terms.at(street.start - 1).has("not")]
    street = streets[-1] if streets else None
    code = _postcode(text, terms, street, listed, country.upper(), expected)
    if street is None and (expected or code):
        street = _unmarked_street(terms, code, expected)
    if street and code and street.start < code.start < street.stop:
        street = range(street.start, code.start)
    if not (street or code):
        return None
    city = _city(text, terms, street, code)
    line, postcode, town = (text[slice(*_span(terms, part))] if part else None for part in (street, code, city))
    spans = tuple(sorted(_span(terms, part) for part in (street, code, city) if part))
    return Address(line and " ".join(line.split()), postcode and _spelled(postcode, listed), town, spans)


def street_spans(text: str, language: str) -> list[Span]:
    """Where the text names a street, so that "rue du 8 Mai" and "at 9 Birch St" are not read as a date or a time."""
    terms = read_terms(text, "addresses", language)
    return [_span(terms, street) for street in _streets(text, terms)]


def _span(terms: Terms, part: range) -> Span:
    return terms[part.start].start, terms[part.stop - 1].end


def _compact(code: str) -> str:
    return re.sub(r"[ -]", "", code).upper()


def _spelled(written: str, listed: dict[str, str]) -> str:
    code = _compact(written)
    if code.isdigit():
        return listed.get(code[:5], code[:5])
    # A business may list districts only: "SW1A", "H2X".
    return listed.get(code) or listed.get(code[:-3]) or f"{code[:-3]} {code[-3:]}"


def _streets(text: str, terms: Terms) -> Iterator[range]:
    index = 0
    while index < len(terms):
        end = _kind_first(text, terms, index) or _kind_last(text, terms, index)
        if end:
            end = _with_unit(terms, end)
            yield range(_from_unit(terms, index), end)
        index = end or index + 1


def _after_house_number(terms: Terms, index: int) -> int | None:
    term = terms.at(index)
    if not (term.has("number") and term.text.isdigit() and len(term.text) <= 5):
        return None
    following = terms.at(index + 1)
    is_a_letter = following.start == term.end and len(following.text) == 1 and following.text in "abcdefg"
    return index + 2 if is_a_letter or following.has("bis") else index + 1


def _is_a_plain_word(term: Term) -> bool:
    return term.text.replace(" ", "").isalpha() and not term.has("ending")


def _kind_first(text: str, terms: Terms, start: int) -> int | None:
    """The end of a street such as "14 bis, rue du 8 Mai 1945"."""
    index = _after_house_number(terms, start) or start
    index += index > start and terms.at(index).text == ","
    kind = terms.at(index)
    if not kind.has("kind_first"):
        return None
    is_named_after = kind.tags["kind_first"] == "numbered" and terms.at(index + 1).has("particle")
    if index == start and kind.tags["kind_first"] != "sure" and not is_named_after:
        return None
    first = index = index + 1 + (terms.at(index + 1).text == ".")
    while index - first < _MOST_NAME_WORDS:
        term, previous = terms.at(index), terms.at(index - 1)
        is_a_date = (
            term.has("number", "ordinal")
            and len(term.text) <= 4
            and (previous.has("particle", "month") or index == first)
        )
        is_joined = text[previous.end : term.start] in ("-", "'", "’")
        if not (is_a_date or is_joined or term.has("particle") or (_is_a_plain_word(term) and not term.has("unit"))):
            break
        index += 1
    while index > first and terms[index - 1].has("particle"):
        index -= 1
    names = terms[first:index]
    # "3 place" is more often a sofa than a square, so it needs a proper name or a postcode after it.
    is_sure = kind.tags["kind_first"] != "doubtful" or any(
        text[name.start].isupper() or name.has("particle") for name in names
    )
    return index if names and (is_sure or len(terms.at(index).text) == 5) else None


def _kind_last(text: str, terms: Terms, start: int) -> int | None:
    """The end of a street such as "418 N Larkspur Ave"."""
    first = _after_house_number(terms, start)
    if first is None:
        return None
    end = None
    for index in range(first, first + _MOST_NAME_WORDS):
        term = terms.at(index)
        if term.has("numbered_road") and terms.at(index + 1).has("number") and len(terms[index + 1].text) < 5:
            return index + 2
        if term.has("kind_last") and index > first:
            end = index + 1
            if term.tags["kind_last"] == "sure":
                break
        elif end or not _can_name_a_street(text, terms, index):
            break
    return end + terms.at(end).has("direction") if end else None


def _can_name_a_street(text: str, terms: Terms, index: int) -> bool:
    term, previous = terms.at(index), terms.at(index - 1)
    if _is_a_plain_word(term) or term.has("ordinal") or (term.text == "." and len(previous.text) <= 2):
        return True
    # An everyday word needs capitals to vouch for it: "Sunday Drive", "Lake of the Woods Dr".
    if term.text == "of":
        return text[previous.start : previous.end].istitle()
    kinds = (kind for kind in terms[index + 1 : index + 4] if kind.has("kind_last"))
    names = (text[term.start : kind.end] for kind in kinds)
    return term.text.isalpha() and any(name.istitle() and name.replace(" ", "").isalpha() for name in names)


def _from_unit(terms: Terms, start: int) -> int:
    """Take in a leading "Flat 2,"."""
    label = start - 1 - (terms.at(start - 1).text == ",")
    return label - 1 if terms.at(label).has("number") and terms.at(label - 1).has("unit") else start


def _with_unit(terms: Terms, end: int) -> int:
    """Take in a following "apt 4" or ", bâtiment B"."""
    index = end
    while index < end + 2 and terms.at(index).text in (",", "."):
        index += 1
    if not terms.at(index).has("unit"):
        return end
    index += 1 + (terms.at(index + 1).text in (".", "#"))
    label, following = terms.at(index), terms.at(index + 1)
    if not (label.has("number") or (len(label.text) == 1 and label.text.isalpha())):
        return end
    return index + 1 + (following.start == label.end and following.text.isalnum())


def _postcode(
    text: str, terms: Terms, street: range | None, listed: dict[str, str], country: str, expected: bool
) -> range | None:
    starts = {term.start: index for index, term in enumerate(terms)}
    ends = {term.end: index + 1 for index, term in enumerate(terms)}
    best = None
    for found in re.finditer(rf"(?<![\w$€£+])(?:{_POSTCODES.get(country, _FIVE_DIGITS)})(?!\w)", text, re.IGNORECASE):
        if found.start() not in starts or found.end() not in ends:
            continue
        code = range(starts[found.start()], ends[found.end()])
        before = terms.at(code.start - 1)
        if before.has("not") or terms.at(code.stop).has("measure") or (street and code.start == street.start):
            continue
        is_near = street is not None and -2 <= code.start - street.stop <= _MOST_CITY_WORDS + 3
        is_announced = any(terms.at(code.start - back).has("postcode") for back in (1, 2, 3))
        if is_near or is_announced or expected or not found[0][0].isdigit() or _compact(found[0])[:5] in listed:
            best = code
    return best


def _unmarked_street(terms: Terms, code: range | None, expected: bool) -> range | None:
    """A house number and a few words, with no "street" or "rue"."""
    for start in range(code.start if code else len(terms)):
        first = _after_house_number(terms, start)
        if first is None:
            continue
        end = first
        while end - first < _MOST_NAME_WORDS and _is_a_plain_word(terms.at(end)) and not terms.at(end).has("unit"):
            end += 1
        if code and first < end < code.start:  # "500 W 2nd", "8800 N IH-35"
            is_hyphenated = terms[end].text == "-" and terms[end].start == terms[end - 1].end and end + 1 < code.start
            end += 2 if is_hyphenated and terms[end + 1].has("number") else terms[end].has("ordinal")
        is_near = code is not None and end <= code.start <= end + _MOST_CITY_WORDS
        if end > first and (is_near or (expected and terms.at(end).text in ("", ",", "."))):
            return range(start, _with_unit(terms, end))
    return None


def _city(text: str, terms: Terms, street: range | None, code: range | None) -> range | None:
    """The words between the street and the postcode, or else those right after the address."""
    if street and code and (between := _place(text, terms, street.stop, code.start)):
        return between
    if code and not street:
        for start in range(max(code.start - _MOST_CITY_WORDS, 1), code.start):
            if terms[start - 1].has("in") and (named := _place(text, terms, start, code.start)):
                return named
    last = max(part.stop for part in (street, code) if part)
    after = _place(text, terms, last, len(terms))
    if after and code and terms.at(last).text == "," and after.stop + 1 < len(terms):
        return None  # In "78701, Jo Park, 512…" the address ended with its postcode.
    if after and (text[terms[after.start].start].isupper() or terms.at(after.stop).text in ("", ",", ".")):
        return after
    return None


def _place(text: str, terms: Terms, start: int, limit: int) -> range | None:
    for _ in range(2):
        start += terms.at(start).text in (",", "-", "\n") or terms.at(start).has("in")
        start += terms.at(start).text == "." and terms.at(start - 1).has("kind_last") and limit < len(terms)
    end = start
    while end < min(limit, start + _MOST_CITY_WORDS):
        term = terms[end]
        is_joined = end > start and text[terms[end - 1].end : term.start] in ("-", "'", "’")
        if not is_joined and (
            not _is_a_plain_word(term) or term.has("postcode") or (term.has("region") and end > start)
        ):
            break
        is_a_person = is_a_given_name(term.text) and limit == len(terms) and _is_a_plain_word(terms.at(end + 1))
        if is_a_person and not (is_joined or terms.at(end - 1).text in _BEFORE_A_SAINT):
            break  # "78702 leo tran"
        end += 1
    while end > start and terms[end - 1].has("particle", "region"):
        end -= 1
    return range(start, end) or None
