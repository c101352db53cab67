"""Learns the kinds of message, the marks and danger. Every scale and threshold is set on rows that were held out."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, sparse
from sklearn.svm import LinearSVC

from agent.understanding.classifier import (
    CONTEXTS,
    KINDS,
    LANDMARK_SCALE,
    MARKS,
    centred,
    nearness,
    softmax,
    sparse_features,
)
from agent.understanding.kinds import DANGERS
from agent.understanding.ngrams import BUCKETS, hashed, letter_runs, word_runs, words_in
from agent.understanding.weights import Floats

from .rows import Row

FOLDS = 5
_RIDGE = 0.3
_SVM_COST = 0.7
_BLOCK = 1000
# The share of ordinary openings that may be warned of. Clinics' and vets' are most of those.
_FALSE_ALARMS = 0.02


def fold_of(row: Row) -> int:
    """A trade is held out whole."""
    return crc32((row.trade or row.text).encode()) % FOLDS


def rarity_in(rows: Sequence[Row]) -> Floats:
    holders = np.ones(BUCKETS, "f")
    for row in rows:
        words = words_in(row.text)
        holders[list(hashed(letter_runs(words)) + hashed(word_runs(words)))] += 1
    return np.log(2 * len(rows) / holders, dtype="f")


def learn_kinds(rows: Sequence[Row], vectors: Floats, rarity: Floats, centre: Floats) -> dict[str, Any]:
    features = [sparse_features(row.text, row.asked, rarity) for row in rows]
    starts = np.cumsum([0, *(len(places) for places, _ in features)])
    places, values = (np.concatenate(part) for part in zip(*features, strict=True))
    ngrams = sparse.csr_matrix((values, places, starts), shape=(len(rows), BUCKETS + len(CONTEXTS)))
    ngrams.sum_duplicates()
    wanted = np.array([_wanted(row) for row in rows], "f")
    folds = np.array([fold_of(row) for row in rows])

    slopes, intercepts, held_out = _support_vector_machines(ngrams, wanted, folds)
    scale, bias, alarm = _calibrate("words", rows, held_out, wanted)
    weights = {
        "kinds_by_words": (slopes * scale).astype(np.float16),
        "bias_by_words": intercepts * scale + bias,
        "alarm_by_words": alarm,
    }

    landmarks = np.round(centred(vectors, centre) * LANDMARK_SCALE).clip(-127, 127).astype(np.int8)
    meaning = landmarks.astype("f") / LANDMARK_SCALE
    kernel = nearness(meaning @ meaning.T)
    for first in range(0, len(rows), _BLOCK):
        kernel[first : first + _BLOCK] += (ngrams @ ngrams[first : first + _BLOCK].toarray().T).T
    duals, held_out = _kernel_ridge(kernel, wanted, folds)
    scale, bias, alarm = _calibrate("meaning", rows, held_out, wanted)
    return weights | {
        "kinds_by_meaning": (ngrams.T @ duals * scale).astype(np.float16),
        "bias_by_meaning": bias,
        "alarm_by_meaning": alarm,
        "landmarks": landmarks,
        "kinds_by_landmark": (duals * scale).astype(np.float16),
    }


def _support_vector_machines(ngrams: Any, wanted: Floats, folds: NDArray[np.intp]) -> tuple[Floats, Floats, Floats]:
    """One for each column. Their margins, from -1 to 1, are brought to the other learner's 0 to 1."""

    def fit(kept: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        own = ngrams[kept]
        machines = [LinearSVC(C=_SVM_COST, tol=0.01, random_state=0).fit(own, column[kept]) for column in wanted.T]
        slopes = np.array([each.coef_[0] for each in machines], "f").T
        return slopes / 2, (np.array([each.intercept_[0] for each in machines], "f") + 1) / 2

    held_out = np.empty_like(wanted)
    for fold in range(FOLDS):
        slopes, intercepts = fit(folds != fold)
        held_out[folds == fold] = ngrams[folds == fold] @ slopes + intercepts
    return *fit(folds >= 0), held_out


def _wanted(row: Row) -> list[bool]:
    return [*(row.kind is kind for kind in KINDS), *(mark in row.marks for mark in MARKS)]


def _kernel_ridge(kernel: Floats, wanted: Floats, folds: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """One inverse gives the fit, and what each fold would score if it had been left out."""
    kernel[np.diag_indices_from(kernel)] += _RIDGE
    inverse = linalg.inv(kernel, overwrite_a=True, assume_a="pos")
    duals, held_out = inverse @ wanted, np.empty_like(wanted)
    for fold in range(FOLDS):
        own = folds == fold
        held_out[own] = wanted[own] - linalg.solve(inverse[np.ix_(own, own)], duals[own], assume_a="pos")
    return duals, held_out


def _calibrate(mode: str, rows: Sequence[Row], scores: Floats, wanted: Floats) -> tuple[Floats, Floats, Floats]:
    """A scale and a bias for each column, and the chance of danger from which to warn. A mark holds above zero."""
    count = len(KINDS)
    raw, truth = scores[:, :count].astype(float), wanted[:, :count]

    def loss(both: Floats) -> tuple[float, Floats]:
        chances = softmax(raw * both[:count] + both[count:])
        slope = np.concatenate([((chances - truth) * raw).sum(axis=0), (chances - truth).sum(axis=0)])
        return -float(np.log((chances * truth).sum(axis=1)).sum()), slope

    best = optimize.minimize(loss, [10.0] * count + [0.0] * count, jac=True, method="L-BFGS-B").x
    marked = [_best_cut(scores[:, column], wanted[:, column] > 0) for column in range(count, count + len(MARKS))]
    scale = np.concatenate([best[:count], np.ones(len(MARKS))])
    bias = np.concatenate([best[count:], -np.array(marked)])
    chances = softmax((scores * scale + bias)[:, :count])
    danger = chances[:, [KINDS.index(kind) for kind in DANGERS]].sum(axis=1)
    opens = np.array([bool(row.trade) and not row.is_framed for row in rows])
    alarm = np.quantile(danger[opens], 1 - _FALSE_ALARMS)

    is_right, others = chances.argmax(axis=1) == truth.argmax(axis=1), np.array([not row.trade for row in rows])
    warned = danger[np.array([row.kind in DANGERS for row in rows])] > alarm
    print(f"Kinds by {mode}: {is_right[opens].mean():.1%} of openings, {is_right[others].mean():.1%} of other rows")
    print(f"Dangers by {mode}: {warned.mean():.1%}, from a chance of {alarm:.2f}")
    return scale.astype("f"), bias.astype("f"), np.array(alarm, "f")


def _best_cut(scores: Floats, truth: NDArray[np.bool_]) -> float:
    """A mark wrongly seen costs twice as much as one that is missed."""
    cuts = np.linspace(0.1, 0.8, 36)
    return float(min(cuts, key=lambda cut: 2 * (~truth & (scores > cut)).sum() + (truth & (scores <= cut)).sum()))
