"""Reads the answers to a service's questions, whether or not they have been asked yet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile

from agent.language.consent import read_yes_no
from agent.language.grammar import EDGE, read_terms
from agent.language.phrases import (
    Word,
    Words,
    content_words,
    find_kinds,
    find_phrase,
    is_negated,
    phrase_words,
    span_of,
)
from agent.language.text import Span
from bookings.scheduling.answers import Answer
from bookings.scheduling.catalogue import Option, Question, QuestionType, Service
from bookings.scheduling.texts import localize

_VERB_REACH = 5
_LAST_DAY_OF_A_MONTH = 31
_CONVERSIONS = {("sqm", "sqft"): Decimal("10.7639"), ("sqft", "sqm"): Decimal("0.092903")}


@dataclass(frozen=True)
class AnswersRead:
    """By question's key. A number is returned even when it is out of range, so that it can be refused."""

    values: dict[str, Answer] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)


def read_answers(
    text: str,
    questions: Sequence[Question],
    *,
    language: str,
    asked: str = "",
    known: Mapping[str, Answer] | None = None,
) -> AnswersRead:
    """`asked` is the key of the question just put, which a bare "3" or "no" answers. `known` may be corrected."""
    reader = _Reader(text, content_words(text, language), language, known or {})
    read = AnswersRead(spans=reader.spans)
    # The question just put comes last: a bare number is its answer only if no unit has claimed it.
    for question in sorted(questions, key=lambda question: question.key == asked):
        value = reader.answer(question, question.key == asked)
        if value is not None:
            read.values[question.key] = value
    return read


def gives_a_size_or_option(words: Words, service: Service, language: str) -> bool:
    reader = _Reader("", words, language, {})
    return any(reader.answer(each, False) for each in service.questions if each.type is not QuestionType.YES_NO)


@dataclass
class _Reader:
    text: str
    words: Words
    language: str
    known: Mapping[str, Answer]
    spans: list[Span] = field(default_factory=list)
    taken: set[int] = field(default_factory=set)

    def answer(self, question: Question, asked: bool) -> Answer | None:
        match question.type:
            case QuestionType.NUMBER:
                return self._number(question, asked)
            case QuestionType.ONE_OF:
                return self._one_of(question, asked)
            case QuestionType.ANY_OF:
                return self._any_of(question, asked)
            case QuestionType.YES_NO:
                return self._yes_no(question, asked)

    def _number(self, question: Question, asked: bool) -> int | float | None:
        words = self.words
        numbers = {
            at: word.term.number.value
            for at, word in enumerate(words)
            if word.term.number and not word.term.number.ordinal and at not in self.taken
        }
        denied = {at for at in numbers if at and words[at - 1].term.has("not")}
        found = {at: unit for at in numbers if (unit := self._unit_beside(at, question))}
        corrects = any(numbers[at] == Decimal(str(self.known.get(question.key, -1))) for at in denied)
        standing = [at for at in found if at not in denied]
        if not standing and (converted := self._in_another_unit(numbers, question)):
            return converted
        if not standing and (asked or corrects):
            bare = [at for at in numbers if at not in denied and self._is_bare(at)]
            lowest, highest = question.bounds
            bare = [at for at in bare if lowest <= numbers[at] <= highest] or bare
            # "Un" and "one" are mostly articles.
            standing = [at for at in bare if words[at].key.isdigit() or numbers[at] != 1] or bare
        if not standing and question.key in self.known and self._is_only_number(question):
            standing = [at for at in numbers if self._resizes(at, numbers[at], question)]
        if not standing:
            return None
        for at in {*found, standing[-1], *(denied if corrects else ())}:
            self._take(found.get(at, range(at, at + 1)))
        value = numbers[standing[-1]]
        return int(value) if value == int(value) else float(value)

    def _in_another_unit(self, numbers: Mapping[int, Decimal], question: Question) -> int | None:
        """Square metres for a question in square feet, or the reverse; "4 people" for one about seats."""
        own = {unit[0].key for unit in self._units(question) if len(unit) == 1}
        for at in sorted(numbers, reverse=True):
            start = at + 1 + self._is_key(at + 1, "-")
            for word in self.words[start : start + 1]:
                factors = [_CONVERSIONS[word.key, key] for key in own if (word.key, key) in _CONVERSIONS]
                if factors or word.term.tags.get("kind_of") in own:
                    self._take(range(at, start + 1))
                    return round(numbers[at] * (factors[0] if factors else 1))
        return None

    def _is_only_number(self, question: Question) -> bool:
        return [key for key, value in self.known.items() if type(value) in (int, float)] == [question.key]

    def _resizes(self, at: int, value: Decimal, question: Question) -> bool:
        """True of "it's closer to 1050", or any figure near the last, that is no rank, hour, day or bid."""
        lowest, highest = question.bounds
        before, last = self.words[at - 1].term if at else EDGE, Decimal(str(self.known[question.key]))
        is_near = last / 2 <= value <= last * 2 and bool(before.tags) and not before.has("bids")
        is_led = (before.has("resizes") or is_near) and self.words[at].key[0].isdigit()
        is_unmistakable = value > _LAST_DAY_OF_A_MONTH and not self._has("condition")
        return is_led and is_unmistakable and lowest <= value <= highest and self._is_bare(at)

    def _unit_beside(self, at: int, question: Question) -> range | None:
        """The number with its unit: "3 seats", "3-seater", "bedrooms: 2"."""
        start = at + 1 + self._is_key(at + 1, "-")
        for unit in self._units(question):
            if any(find_phrase(self.words[start : start + len(unit)], unit)):
                return range(at, start + len(unit))
            is_adjective = start < len(self.words) and self.words[start].term.has("describes")
            if is_adjective and any(find_phrase(self.words[start + 1 : start + 1 + len(unit)], unit)):
                return range(at, start + 1 + len(unit))
            end = at - (at > 0 and self.words[at - 1].term.has("equals"))
            before = self.words[max(end - len(unit), 0) : end]
            is_spoken_for = end > len(unit) and self.words[end - len(unit) - 1].term.number
            if any(find_phrase(before, unit)) and not is_spoken_for and self._ends_clause(at):
                return range(end - len(unit), at + 1)
        return None

    def _units(self, question: Question) -> list[Words]:
        units: list[Words] = [phrase_words(unit, self.language) for unit in (*question.units, *question.synonyms)]
        ask = phrase_words(localize(question.ask, self.language), self.language)
        return units + [ask[at + 1 : at + 2] for at, word in enumerate(ask) if word.term.has("how_many")]

    def _is_key(self, at: int, key: str) -> bool:
        return 0 <= at < len(self.words) and self.words[at].key == key

    def _ends_clause(self, at: int) -> bool:
        return at + 1 == len(self.words) or self.words[at + 1].is_common

    def _is_bare(self, at: int) -> bool:
        return at + 1 == len(self.words) or not self.words[at + 1].term.has("other_unit")

    def _one_of(self, question: Question, asked: bool) -> str | None:
        mentions = sorted(self._mentions(question, asked), key=lambda mention: mention[0].start)
        refused = {key for found, key in mentions if is_negated(self.words, found)}
        wanted = list(dict.fromkeys(key for _, key in mentions if key not in refused))
        if len(wanted) > 1 and any(word.term.has("or") for word in self.words):
            return None
        left = [option.key for option in question.options if option.key not in refused]
        if wanted or (refused and len(left) == 1):
            return (wanted or left)[-1]
        ranks = [word.term.number for word in self.words if word.term.number]
        if asked and len(ranks) == 1 and (ranks[0].ordinal or len(self.words) == 1):
            self.spans.append(ranks[0].span)
            return next((option.key for n, option in enumerate(question.options, 1) if n == ranks[0].value), None)
        return None

    def _any_of(self, question: Question, asked: bool) -> list[str] | None:
        mentions = list(self._mentions(question, asked))
        refused = {key for found, key in mentions if self._is_dropped(found)}
        wanted = {key for _, key in mentions} - refused
        earlier = self.known.get(question.key)
        if asked and self._has("all") and not wanted and not self._has("nothing_more"):
            wanted = {option.key for option in question.options} - refused
        elif isinstance(earlier, list) and not (wanted and self._has("only")):
            wanted |= set(earlier) - refused
        if mentions or (asked and wanted):
            return [option.key for option in question.options if option.key in wanted]
        extras = (range(at, at + 1) for at, word in enumerate(self.words) if word.term.has("extras"))
        if any(is_negated(self.words, found, by_no=True) for found in extras) or self._has("no_extras"):
            return []
        declines = read_yes_no(self.text, language=self.language) is False or self._has("nothing_more", "only")
        return [] if asked and declines else None

    def _is_dropped(self, found: range) -> bool:
        is_struck_out = found.stop < len(self.words) and self.words[found.stop].term.has("dropped")
        return is_struck_out or is_negated(self.words, found, by_no=True)

    def _yes_no(self, question: Question, asked: bool) -> bool | None:
        answer = read_yes_no(self.text, language=self.language, strict=bool(question.refusal)) if asked else None
        if answer is not None:
            # In "yes, I got it on Monday", Monday is not the day wanted.
            for clause in re.finditer(r"[^,.;!?\n]+", self.text):
                if read_terms(clause[0], "answers", self.language).has("having", "negation"):
                    self.spans.append(clause.span())
            return answer
        for synonym in question.synonyms:
            for found in find_phrase(self.words, phrase_words(synonym, self.language)):
                start, end = span_of(self.words, found)
                rest = re.split(r"[,.;!\n]", self.text[end:])[0]
                after = self.words[found.stop : found.stop + 3]
                if rest.strip().startswith("?") or self._has("doubt"):
                    return None
                self.spans.append((start, end))
                lacks = any(word.term.has("lacking") for word in (*self.words[: found.start][-3:], *after))
                if lacks or self._is_still_to_get(start) or is_negated(self.words, found, by_no=True):
                    return False
                return True if not question.refusal or self._is_in_hand(start, rest) else None
        return None

    def _is_in_hand(self, start: int, rest: str) -> bool:
        """Only "I have a prescription" and the like meet a prerequisite unasked. Other mentions are asked about."""
        lead = read_terms(re.split(r"[,.;!?\n]", self.text[:start])[-1], "answers", self.language)[-_VERB_REACH:]
        following = read_terms(rest, "answers", self.language)[:_VERB_REACH]
        tail = list(takewhile(lambda term: not term.has("and"), following))
        is_put_off = any(term.has("promised", "lacking") for term in (*lead, *tail))
        is_denied = any(term.has("negation", "no") for term in tail[:3])
        return any(term.has("having", "yes", "holding") for term in (*lead, *tail)) and not (is_put_off or is_denied)

    def _is_still_to_get(self, start: int) -> bool:
        """True of "my doctor is going to write a prescription"."""
        lead = read_terms(re.split(r"[,.;!?\n]", self.text[:start])[-1], "answers", self.language)[-_VERB_REACH:]
        verbs = [term for term in lead if term.has("having", "negation")]
        return bool(verbs) and verbs[-1].has("negation")

    def _mentions(self, question: Question, asked: bool) -> Iterator[tuple[range, str]]:
        found = [
            (place, option.key)
            for option in question.options
            for phrase in self._phrases(option)
            for place in find_phrase(self.words, phrase)
        ]
        if asked and not found:
            found = [
                (place, option.key)
                for option in question.options
                for phrase in self._phrases(option)
                for place in find_kinds(self.words, phrase)
            ]
        if not found:
            by_one_word = self._by_one_word(question)
            found = [(place, key) for place, key in by_one_word if asked or self._follows_with(place)]
        for place, key in found:
            # "Very long" is not also "long".
            if not any(len(other) > len(place) and place.start in other for other, _ in found):
                self._take(place)
                yield place, key

    def _follows_with(self, found: range) -> bool:
        before = [word for word in self.words[: found.start] if not word.term.number]
        return bool(before) and before[-1].term.has("with")

    def _phrases(self, option: Option) -> Iterator[Words]:
        own = localize(option.name, self.language)
        for name in (own, *option.synonyms):
            yield phrase_words(name, self.language)
        for name in () if isinstance(option.name, str) else option.name.values():
            phrase = phrase_words(name, self.language)
            # The French for an oven is an English number.
            if name != own and not all(word.term.number or word.is_common for word in phrase):
                yield phrase

    def _by_one_word(self, question: Question) -> Iterator[tuple[range, str]]:
        """One word that only one option has is enough after "with", or once the options have been listed."""
        owners: dict[str, dict[str, Word]] = {}
        ask = {word.key for word in phrase_words(localize(question.ask, self.language), self.language)}
        for option in question.options:
            # The question's own subject tells no option from another: "ménage", in "grand ménage".
            shared = ask - {word.key for word in phrase_words(localize(option.name, self.language), self.language)}
            words = (word for phrase in self._phrases(option) for word in phrase)
            for word in (word for word in words if not word.is_common and word.key not in shared):
                owners.setdefault(word.key, {})[option.key] = word
        for owner in owners.values():
            for key, word in owner.items() if len(owner) == 1 else ():
                yield from ((place, key) for place in find_phrase(self.words, [word]))

    def _has(self, *tags: str) -> bool:
        return any(word.term.has(*tags) for word in self.words)

    def _take(self, found: range) -> None:
        self.taken.update(found)
        self.spans.append(span_of(self.words, found))
