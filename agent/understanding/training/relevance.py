"""Learns how to weigh the signs that a message is about a service or a passage, on trades that were held out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from sklearn.linear_model import LogisticRegression

from agent.language.services import match_service
from agent.understanding.classifier import centred
from agent.understanding.evidence import Candidate, among_rivals, by_meaning, by_words
from agent.understanding.kinds import Kind
from agent.understanding.relevance import by_name, weighed
from agent.understanding.weights import Floats
from bookings.scheduling.catalogue import Service

from .kinds import FOLDS, fold_of
from .rows import Row, Trade

Encode = Callable[[Sequence[str]], Floats]
_RIDGE = 12


@dataclass
class _Case:
    """`answer` is the place of the candidate that is meant, or -1."""

    fold: int
    answer: int
    is_framed: bool
    words: Floats
    asked: Floats
    headings: Floats
    wholes: Floats


def learn_relevance(trades: Sequence[Trade], encode: Encode, rarity: Floats, centre: Floats) -> dict[str, Floats]:
    def centred_vectors(texts: Sequence[str]) -> Floats:
        return centred(encode(texts), centre)

    cases = {
        what: [case for trade in trades for case in _cases(trade, what, centred_vectors, rarity)]
        for what in ("services", "passages")
    }
    everything = [*cases["services"], *cases["passages"]]
    bridges = [_bridge([each for each in everything if each.fold != fold]) for fold in range(FOLDS)]
    weights: dict[str, Floats] = {"bridge": _bridge(everything).astype(np.float16)}
    for what, own in cases.items():
        meaning = [by_meaning(each.asked, each.headings, each.wholes, bridges[each.fold]) for each in own]
        for mode, signs in (
            ("words", [each.words for each in own]),
            ("meaning", [np.hstack([each.words, more]) for each, more in zip(own, meaning, strict=True)]),
        ):
            fitted = weights[f"{what}_by_{mode}"] = _weigh(own, signs)
            firsts = [
                weighed(row, fitted).argmax() == each.answer
                for each, row in zip(own, signs, strict=True)
                if each.answer >= 0 and not each.is_framed
            ]
            print(f"{what.title()} by {mode}: {np.mean(firsts):.1%} ranked first")
    return weights


def _cases(trade: Trade, what: str, encode: Encode, rarity: Floats) -> list[_Case]:
    texts, kinds = (trade.services, (Kind.BOOK, Kind.PRICE)) if what == "services" else (trade.faq, (Kind.QUESTION,))
    keys, candidates = list(texts), [Candidate(heading, body, trade.language) for heading, body in texts.values()]
    headings, wholes = encode([each.heading for each in candidates]), encode([each.whole for each in candidates])
    services = [Service(key=key, name=name, minutes=60, price=Decimal(0)) for key, (name, _) in trade.services.items()]

    def case(row: Row) -> _Case:
        words = by_words(row.text, trade.language, candidates, rarity)
        if what == "services":
            words = np.hstack([words, by_name(keys, match_service(row.text, services, language=trade.language))])
        answer = keys.index(row.target) if row.target in keys else -1
        return _Case(fold_of(row), answer, row.is_framed, words, encode([row.text])[0], headings, wholes)

    return [case(row) for row in trade.rows if row.kind in kinds and "several" not in row.marks]


def _bridge(cases: Sequence[_Case]) -> Floats:
    """Ridge regression from a message to what sets its candidate apart, drawn towards leaving the message as it is."""
    answered = [each for each in cases if each.answer >= 0]
    asked = np.array([each.asked for each in answered])
    meant = np.array([each.wholes[each.answer] - each.wholes.mean(axis=0) for each in answered])
    half = np.eye(asked.shape[1], dtype="f") / 2
    bridge: Floats = np.linalg.solve(asked.T @ asked + 2 * _RIDGE * half, asked.T @ (meant - asked / 2)) + half
    return bridge


def _weigh(cases: Sequence[_Case], signs: Sequence[Floats]) -> Floats:
    truth = np.concatenate([np.arange(len(each.words)) == each.answer for each in cases])
    model = LogisticRegression(C=5, max_iter=500).fit(np.vstack([among_rivals(each) for each in signs]), truth)
    return np.append(model.coef_[0], model.intercept_).astype("f")
