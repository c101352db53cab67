"""Checks each day, time, person, service and price in a reply against the read-back."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime

from agent.language.consent.values import Shown
from agent.language.lexicon import is_a_given_name, load_lexicon
from agent.language.numbers import locate_numbers
from agent.language.text import Span, Token, blank, tokenize
from agent.language.when import find_mentions
from agent.language.when.dates import week_of
from agent.language.when.values import NOON, Clock, Days, Hours, Mention, Other

# The word lists know a detail that matches by one of these marks.
WHEN, FORMER, THING = MARKS = ("§", "¤", "¶")

_LAST_DAY = 31
_GLUE = ("the", "on", "at", "of", "this", "oclock", "ish")
_DAY_WORDS = ("weekday", "relative", "clock", "figures", "noon")


def with_details_marked(text: str, language: str, shown: Shown | None) -> list[str] | None:
    """The reply's words, with a mark in place of each detail. None if one of them is not what was shown."""
    tokens = tokenize(text)
    marks = dict(_names(text, tokens, language, shown)) | dict(_prices(tokens, language, shown))
    marks |= _times(blank(text, marks, ";"), language, shown)
    if None in marks.values():
        return None
    marked = {place: mark for (start, end), mark in marks.items() if mark for place in range(start, end)}
    words: list[str] = []
    for token in tokens:
        word = marked.get(token.start, token.text)
        if word not in MARKS or words[-1:] != [word]:
            words.append(word)
    return words


def _names(text: str, tokens: list[Token], language: str, shown: Shown | None) -> Iterator[tuple[Span, str | None]]:
    ours = _words_of((shown.service, *shown.people)) if shown else set()
    others = _words_of((*shown.other_people, *shown.other_services)) if shown else set()
    clauses, reasons = (load_lexicon(name, language) for name in ("consent", "reasons"))
    for before, token in zip([None, *tokens], tokens, strict=False):
        word, span = token.text.removesuffix("s"), (token.start, token.end)
        is_ordinary = token.text in clauses.words or token.text in reasons.words or not token.is_word
        is_introduced = before is not None and "with" in clauses.phrases.get((before.text,), ())
        # "Will" and "Pierre" are names only where they are written or introduced as names.
        if is_ordinary and not (len(word) > 2 and is_introduced and text[token.start].isupper()):
            continue
        if word in ours:
            yield span, THING
        elif word in others or is_a_given_name(token.text):
            yield span, None


def _words_of(names: Sequence[str]) -> set[str]:
    return {token.text.removesuffix("s") for name in names for token in tokenize(name)}


def _prices(tokens: list[Token], language: str, shown: Shown | None) -> Iterator[tuple[Span, str | None]]:
    phrases = load_lexicon("consent", language).phrases
    for index, (length, number) in locate_numbers(tokens, language).items():
        beside = (*tokens[index + length : index + length + 1], *tokens[max(index - 1, 0) : index])
        if unit := next((token for token in beside if "currency" in phrases.get((token.text,), ())), None):
            span = min(unit.start, number.span[0]), max(unit.end, number.span[1])
            yield span, THING if shown and number.value == shown.price else None
        elif shown and number.value == shown.price and number.value > _LAST_DAY:
            yield number.span, THING


def _times(text: str, language: str, shown: Shown | None) -> dict[Span, str | None]:
    """Mentions that stand together are one detail, so the old day at the new hour matches neither."""
    found, terms = find_mentions(text, language=language, today=shown.today if shown else date(2000, 1, 1))
    mentions = [mention for mention in found if isinstance(mention.value, Days | Clock | Hours)]
    read = {index for mention in mentions for index in range(mention.start, mention.end)}
    marks: dict[Span, str | None] = {
        (term.start, term.end): None
        for index, term in enumerate(terms)
        if index not in read and term.has(*_DAY_WORDS) and not term.has("doubtful")
    }
    for each in found:
        if each.value is Other.PUZZLE and not terms[each.start].has("counts"):
            marks[terms[each.start].start, terms[each.end - 1].end] = None
    runs: list[list[Mention]] = []
    for mention in mentions:
        if runs and all(term.has(*_GLUE) for term in terms[runs[-1][-1].end : mention.start]):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    phrases = load_lexicon("consent", language).phrases
    for run in runs:
        start, end = run[0].start, run[-1].end
        before = terms.at(start - 1)
        mark = _mark(run, shown)
        if shown and shown.start and any(term.has("next", "next_after") for term in terms[start:end]):
            # To many people, "next Thursday" is not this week's.
            mark = mark if shown.start.date() > week_of(shown.today)[1] else None
        has_a_clock = any(isinstance(mention.value, Clock) for mention in run)
        if not has_a_clock and "confirms" in phrases.get(tuple(before.text.split()[-1:]), ()):
            mark = None  # "Je confirme demain" may put it off until tomorrow.
        takes_its_preposition = isinstance(run[0].value, Clock) and before.has("at") and not before.has("about")
        marks[terms[start - takes_its_preposition].start, terms[end - 1].end] = mark
    return marks


def _mark(run: list[Mention], shown: Shown | None) -> str | None:
    is_new, is_former = (
        start is not None and all(_fits(mention, start) for mention in run)
        for start in ((shown.start, shown.former_start) if shown else (None, None))
    )
    if is_new and is_former:
        return THING  # The day of a move within that day does not say which time is meant.
    return WHEN if is_new else FORMER if is_former else None


def _fits(mention: Mention, start: datetime) -> bool:
    value, day, minutes = mention.value, start.date(), start.hour * 60 + start.minute
    if isinstance(value, Clock):
        return value.minutes == minutes if value.settled else value.minutes % NOON == minutes % NOON
    if isinstance(value, Hours):
        return value.earliest <= minutes <= value.latest
    if not isinstance(value, Days):
        return False
    if value.weekdays:
        return day.weekday() in value.weekdays
    if value.floating and value.date:
        return value.date.day == day.day
    return bool(value.first and value.last and value.first <= day <= value.last)
