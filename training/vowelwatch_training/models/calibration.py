"""Platt scaling and a threshold, from the scores of speakers that were held out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.model_selection import GroupKFold
from sklearn.utils.class_weight import compute_sample_weight

from vowelwatch_training.data.corpus import Corpus
from vowelwatch_training.evaluation.folds import FOLDS, Split, speaker_folds
from vowelwatch_training.evaluation.metrics import SPECIFICITY, threshold_at

# A small corpus must not turn the scores round, flatten them into ties, or make them certain.
_SLOPES = (0.05, 5.0)
_PLENTY = 200
"""Speakers of each label, from which chance alone balances the folds."""


@dataclass(frozen=True)
class Calibration:
    """Probabilities that hold where all classes are equally common."""

    slope: float
    offsets: np.ndarray
    """One for each class."""
    threshold: float | None
    """Of the probability of a disorder, or None if no class is healthy."""


def calibrate(
    fit_and_score: Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]],
    corpus: Corpus,
    *,
    seed: int,
    specificity: float = SPECIFICITY,
    folds: int = FOLDS,
) -> Calibration:
    """`fit_and_score(train, test)` learns from the recordings with the first indices.

    It returns logits for each of the others, as rows × classes: a row for the recording, and one
    for each augmentation of it that should count too. With two classes, one column of log-odds
    will do.
    """
    held_out, truths = [], []
    for train, test in _inner_folds(corpus, seed, folds):
        if len(set(corpus.labels[train])) < len(corpus.classes):
            continue
        for index, rows in zip(test, fit_and_score(train, test), strict=True):
            held_out.append(rows if rows.shape[1] > 1 else np.hstack([np.zeros_like(rows), rows]))
            truths += [corpus.classes.index(corpus.labels[index])] * len(rows)
    logits, truth = np.vstack(held_out), np.array(truths)
    slope, offsets = platt_scaling(logits, truth)
    if corpus.healthy not in corpus.classes:
        return Calibration(slope, offsets, None)
    healthy = corpus.classes.index(corpus.healthy)
    risks = 1 - softmax(slope * logits[truth == healthy] + offsets, axis=1)[:, healthy]
    return Calibration(slope, offsets, round(threshold_at(risks, specificity), 4))


def _inner_folds(corpus: Corpus, seed: int, count: int) -> list[Split]:
    if min(corpus.speaker_counts().values()) < _PLENTY:
        return speaker_folds(corpus.labels, corpus.speakers, seed=seed, count=count)
    # Stratifying so many speakers takes nearly as long as fitting the folds' models.
    splitter = GroupKFold(count, shuffle=True, random_state=seed)
    return list(splitter.split(corpus.labels, groups=corpus.speakers))


def platt_scaling(logits: np.ndarray, truth: np.ndarray) -> tuple[float, np.ndarray]:
    """One slope, and an offset for each class (Platt, 1999), with all classes weighted alike."""
    count = logits.shape[1]
    weights = compute_sample_weight("balanced", truth)
    # Soft targets: a few recordings, all told apart, do not warrant certainty.
    doubt = 5 / (np.bincount(truth)[truth, None] + 10)
    targets = np.eye(count)[truth] * (1 - doubt) + doubt / count

    def loss(parameters: np.ndarray) -> float:
        logs = log_softmax(parameters[0] * logits + parameters[1:], axis=1)
        return float(-np.average((targets * logs).sum(axis=1), weights=weights))

    best = minimize(loss, [1.0] + [0.0] * count, bounds=[_SLOPES] + [(None, None)] * count).x
    return float(best[0]), best[1:]
