"""Reads which of the offered slots a message picks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from itertools import takewhile

from agent.language.grammar import Grammar, Match, Terms, read_terms
from agent.language.text import Span, blank
from agent.language.when import When, read_when

_RANKS: Grammar[int, int] = Grammar()
_REACH = 5


@dataclass(frozen=True, slots=True)
class _Rank:
    index: int
    span: Span
    refused: bool
    corrects: bool
    is_plain: bool = True


def read_choice(text: str, *, language: str, today: date, offered: Sequence[datetime]) -> int | None:
    """The index, from 0, of the offered local start that the message picks by rank, by time or by day.

    None when it picks none or several, or asks for a day or a time that is not on offer, which is a new search.
    """
    terms = read_terms(text, "choices", language)
    if terms.has("enquiry"):
        return None
    ranks = _ranks(terms, len(offered), read_when(text, language=language, today=today))
    taken = [*(rank.span for rank in ranks), *((term.start, term.end) for term in terms if term.has("among"))]
    when = read_when(blank(text, taken), language=language, today=today, expected=not ranks)
    refused = {rank.index for rank in ranks if rank.refused}
    wanted: set[int] = set()
    for rank in ranks:
        if not rank.refused:
            wanted = {rank.index} if rank.corrects else wanted | {rank.index}
    fitting = [index for index, start in enumerate(offered) if index not in refused and _fits(when, start)]
    if terms.has("indifferent") and (len(wanted) > 1 or not (ranks or replace(when, anytime=False))):
        is_about_the_slots = bool(wanted) or not terms.has("counted")
        return min(wanted or {0}) if offered and is_about_the_slots and not terms.has("not", "bad") else None
    if wanted:
        return _single(wanted, fitting, offered, when, terms)
    if refused and len(fitting) == 1 and len(offered) > 2:
        return fitting[0]  # "Neither the first nor the last."
    names_one = when.time or when.date or when.weekdays or ((when.earliest or when.latest) and terms.has("pointer"))
    takes_the_only_one = len(offered) == 1 and not when and terms.has("that_one") and not terms.has("not", "bad")
    return fitting[0] if len(fitting) == 1 and (names_one or takes_the_only_one) else None


def _single(wanted: set[int], fitting: list[int], offered: Sequence[datetime], when: When, terms: Terms) -> int | None:
    if len(wanted) > 1 or (when.shift and terms.has("but")):
        return None
    (index,) = wanted
    if index in fitting:
        return index
    # "The last one on Thursday" counts among Thursday's slots.
    if fitting and not when.time and not terms.has("but") and index in (0, len(offered) - 1):
        return fitting[-1 if index else 0]
    return None


def _fits(when: When, start: datetime) -> bool:
    if when.time and when.time.hour == 7 and when.time == time(start.hour % 12, start.minute):
        when = replace(when, time=start.time())  # "The 7 o'clock" may well be the evening's.
    return when.allows(start)


def _ranks(terms: Terms, count: int, when: When) -> list[_Rank]:
    dated = {place for start, end in when.spans for place in range(start, end)}
    ranks: list[_Rank] = []
    floor = 0
    for match, index in _RANKS.find(terms, count):
        if _is_part_of_a_date(match, dated):
            continue
        lead = Terms(terms[floor : match.start])
        if ranks and not ranks[-1].refused and match.after().has("subject") and not lead.has("correction"):
            # In "the second, the first I'm at work", the first is only the reason.
            ranks.append(_Rank(index, match.span, refused=index != ranks[-1].index, corrects=False))
            continue
        # "Not the first or the second" turns both down.
        shares_a_refusal = bool(ranks) and ranks[-1].refused and [term.has("or") for term in lead] == [True]
        shares_a_refusal &= not match.after().has("follower")
        refused = shares_a_refusal or _is_refused(match)
        indexes = (index, index + 1) if "pair" in match else (index,)
        ranks += [_Rank(each, match.span, refused, lead.has("correction"), _is_plain(match)) for each in indexes]
        floor = match.end
    if any(rank.is_plain and not rank.refused for rank in ranks):
        # Beside a slot that is plainly picked, one inside a sentence of unknown words is only talked about.
        picked = {rank.index for rank in ranks if rank.is_plain}
        ranks = [rank if rank.index in picked or rank.corrects else replace(rank, refused=True) for rank in ranks]
    following = next((term for term in terms[floor:] if term.has("following")), None)
    if following and ranks and all(rank.refused for rank in ranks) and ranks[-1].index + 1 < count:
        ranks.append(_Rank(ranks[-1].index + 1, (following.start, following.end), refused=False, corrects=False))
    return ranks


def _is_plain(match: Match) -> bool:
    """Whether a rank follows a verb of choosing, or stands in a clause of known words only."""
    sides = (match.terms[: match.start][::-1][:_REACH], match.terms[match.end : match.end + _REACH])
    clause = (term for side in sides for term in takewhile(lambda term: not term.has("stop", "or"), side))
    return match.before().has("choosing") or all(term.tags for term in clause)


def _is_part_of_a_date(match: Match, dated: set[int]) -> bool:
    """True of "le 1er avril", "on the 2nd" and "at 3", and not of "the 2nd" alone, which here is a rank."""
    if "noun" in match or "position" in match or "pair" in match or match.span[1] - 1 not in dated:
        return False
    before, after = match.before(), match.after()
    return (
        before.has("dating")
        or before.start in dated
        or after.start in dated
        or (after.has("dating") and "the" in match)
    )


def _is_refused(match: Match) -> bool:
    if match.before().has("not") or (match.before().has("filler") and match.before(2).has("not")):
        return True
    for distance in range(1, _REACH):
        term = match.after(distance)
        if term.has("bad") or (term.has("no") and distance == 1 and match.after(2).has("stop", "edge")):
            return True
        if term.has("stop", "edge", "but", "ordinal", "position", "correction"):
            break
    return False


@_RANKS.rule("the? pair noun?")
def _first_of_a_pair(match: Match, count: int) -> int | None:
    if count < 3 or match.after().has("counted"):
        return None
    return 0 if match["pair"] == "first" else count - 2


@_RANKS.rule("the? ordinal|position noun?", "the? noun the? number", "the? number")
def _rank(match: Match, count: int) -> int | None:
    before, after = match.before(), match.after()
    is_clear = after.tags or "noun" in match or ("the" in match and "number" not in match)
    if before.has("possessive") or after.has("counted") or not is_clear:
        return None
    if len(match.taken) == 1 and "number" not in match and after.has("subject"):
        return None  # "First I need the price."
    if "position" in match:
        return {"first": 0, "last": count - 1, "penultimate": count - 2, "middle": 1 if count == 3 else None}[
            match["position"]
        ]
    if "number" in match and "noun" not in match:
        is_an_article = match.term("number").has("article") and not (
            before.has("edge", "choosing") and "the" not in match
        )
        if (
            is_an_article
            or not (before.tags or "the" in match)
            or before.has("dating", "number")
            or after.has("number")
        ):
            return None
    rank = match.number("ordinal", match.number("number"))
    return rank - 1 if 1 <= rank <= count else None
