"""A very small grammar: word lists tag a message's terms, and rules match sequences of tags."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from agent.language.lexicon import Tags, expand, load_lexicon
from agent.language.numbers import Number, locate_numbers
from agent.language.text import Span, tokenize

Context = TypeVar("Context")
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Term:
    """A listed phrase, a number, or a token that no list knows, which has no tags."""

    text: str
    start: int
    end: int
    tags: Tags
    number: Number | None = None

    def has(self, *tags: str) -> bool:
        """Whether the term bears any of these tags."""
        return not self.tags.keys().isdisjoint(tags)


EDGE = Term("", -1, -1, {"edge": ""})


class Terms(list[Term]):
    def at(self, index: int) -> Term:
        """The term at that index, or EDGE beyond either end."""
        return self[index] if 0 <= index < len(self) else EDGE

    def has(self, *tags: str) -> bool:
        return any(term.has(*tags) for term in self)


def read_terms(text: str, word_list: str, language: str) -> Terms:
    """Cut a message into the longest phrases of a word list. Numbers are tagged `number` or `ordinal`."""
    lexicon = load_lexicon(word_list, language)
    tokens = tokenize(text)
    words = [lexicon.correct(token.text) for token in tokens]
    numbers = locate_numbers(tokens, language)
    terms = Terms()
    index = 0
    while index < len(tokens):
        length, tags = lexicon.longest(words, index)
        number_length, number = numbers.get(index, (0, None))
        if number and number_length >= length:
            tags = {**(tags if number_length == length else {}), _kind(number): str(number.value)}
        else:
            number = None
        end = index + max(length, number_length, 1)
        terms.append(Term(" ".join(words[index:end]), tokens[index].start, tokens[end - 1].end, tags, number))
        index = end
    return terms


def _kind(number: Number) -> str:
    if number.value.as_tuple().exponent != 0:
        return "decimal"
    return "ordinal" if number.ordinal else "number"


@dataclass(frozen=True, slots=True)
class Match:
    """The terms from `start` to `end`, and the tag under which a rule took each."""

    terms: Terms
    start: int
    taken: tuple[str, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.taken)

    @property
    def span(self) -> Span:
        return self.terms[self.start].start, self.terms[self.end - 1].end

    def __contains__(self, tag: str) -> bool:
        return tag in self.taken

    def __getitem__(self, tag: str) -> str:
        return self.term(tag).tags[tag]

    def get(self, tag: str, default: str) -> str:
        return self.term(tag).tags[tag] if tag in self.taken else default

    def term(self, tag: str) -> Term:
        return self.terms[self.start + self.taken.index(tag)]

    def number(self, tag: str, default: int = 0) -> int:
        return int(self.get(tag, str(default)))

    def before(self, distance: int = 1) -> Term:
        return self.terms.at(self.start - distance)

    def after(self, distance: int = 1) -> Term:
        return self.terms.at(self.end + distance - 1)


@dataclass
class _Node:
    children: dict[str, "_Node"] = field(default_factory=dict)
    rules: list[int] = field(default_factory=list)


class Grammar(Generic[Context, Value]):
    """Rules over tags. At each place the longest match wins, then the first declared; a rule declines with None."""

    def __init__(self) -> None:
        self._root = _Node()
        self._builders: list[Callable[[Match, Context], Value | None]] = []

    def rule(
        self, *patterns: str
    ) -> Callable[[Callable[[Match, Context], Value | None]], Callable[[Match, Context], Value | None]]:
        """Declare a rule. Its patterns are tags, written like a word list's phrases: "the? day of? month"."""

        def declare(build: Callable[[Match, Context], Value | None]) -> Callable[[Match, Context], Value | None]:
            for wording in (wording for pattern in patterns for wording in expand(pattern)):
                node = self._root
                for tag in wording.split():
                    node = node.children.setdefault(tag, _Node())
                node.rules.append(len(self._builders))
            self._builders.append(build)
            return build

        return declare

    def extended(self) -> "Grammar[Context, Value]":
        """A grammar that starts with this one's rules."""
        return deepcopy(self)

    def find(self, terms: Terms, context: Context) -> Iterator[tuple[Match, Value]]:
        """The matches from left to right, without overlap."""
        index = 0
        while index < len(terms):
            for rule, taken in sorted(self._walk(terms, index), key=lambda found: (-len(found[1]), found[0])):
                match = Match(terms, index, taken)
                if (value := self._builders[rule](match, context)) is not None:
                    yield match, value
                    index = match.end
                    break
            else:
                index += 1

    def starting_at(
        self, words: Sequence[str], phrases: Sequence[Sequence[tuple[int, Tags]]], start: int, context: Context
    ) -> Iterator[tuple[int, Value]]:
        """The end and value of every match at `start`. `phrases` has the lengths and tags of those at each word.

        Unlike `find`, this tries every way to cut the words into phrases, and a rule sees nothing beyond its own terms.
        """
        paths: list[tuple[_Node, int, Match]] = [(self._root, start, Match(Terms(), 0, ()))]
        while paths:
            node, index, match = paths.pop()
            for rule in node.rules:
                if (value := self._builders[rule](match, context)) is not None:
                    yield index, value
            for length, tags in phrases[index]:
                end = index + length
                for tag in tags.keys() & node.children.keys():
                    terms = Terms([*match.terms, Term(" ".join(words[index:end]), index, end, tags)])
                    paths.append((node.children[tag], end, Match(terms, 0, (*match.taken, tag))))

    def _walk(self, terms: Terms, start: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        paths: list[tuple[_Node, tuple[str, ...]]] = [(self._root, ())]
        while paths:
            node, taken = paths.pop()
            yield from ((rule, taken) for rule in node.rules)
            tags = terms.at(start + len(taken)).tags
            paths.extend((node.children[tag], (*taken, tag)) for tag in tags if tag in node.children)
