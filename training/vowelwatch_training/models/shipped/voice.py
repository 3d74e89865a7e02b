"""The default model: hoarseness heard in the vowel and in any speech, its grade and thresholds."""

import dataclasses
import re
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import Ridge

from vowelwatch.features import speech
from vowelwatch.inference.card import HEALTHY, Card
from vowelwatch.inference.model import Model
from vowelwatch_training.evaluation.folds import speaker_folds
from vowelwatch_training.models.calibration import platt_scaling
from vowelwatch_training.models.recipe.classifier import (
    Terms,
    invariance_penalty,
    penalised_logistic,
)
from vowelwatch_training.models.recipe.examples import DISTANT, inputs
from vowelwatch_training.models.recipe.fitting import fit_terms, mean_terms
from vowelwatch_training.models.shipped.cohort import Cohort, Population
from vowelwatch_training.models.shipped.examples import CohortExamples
from vowelwatch_training.models.shipped.graph import Heads, Linear, Scaling, voice_graph
from vowelwatch_training.models.shipped.guards import NAMES, fit_distance_guard
from vowelwatch_training.models.shipped.thresholds import with_thresholds

_VOWEL = inputs("wide")
_CARD = Card(
    name="voice",
    version="2",
    description="Screens a sustained /a/, with running speech in any language if there is some, "
    "from any microphone of 16 kHz or more. Age chooses the thresholds and is no input.",
    inputs=replace(_VOWEL, names=[*_VOWEL.names, *speech.NAMES]),
    classes=[HEALTHY, "pathological"],
    guards=NAMES["wide"],
    by_default=True,
)
# The other descriptors tell more of the room and of the speaker's age than of hoarseness.
_NOISE = re.compile(
    "harmonicity|sharpness|valley|mean_db|stray|.*waver_60|comb_fit"
    "|msh|cil|rala|msp|cpp|aperiodicity|log_jitter|log_shimmer"
)
_WEIGHED = np.append(np.tile([bool(_NOISE.match(name)) for name in _VOWEL.names], 3), True)

# What each population counts for in all, however many people it has.
_BOOTH = {Population.BOOTH_HEALTHY: 1.0, Population.PATIENTS: 1.0}
_VOWEL_SHARES = _BOOTH | {
    Population.OLDER: 0.5,
    Population.PHONES: 0.1,
    Population.CLEARLY_HOARSE: 0.45,
    Population.HARDLY_HOARSE: 0.1,
}
# The clinics and the older people each read one passage, which the model would learn.
_SPEECH_SHARES = _BOOTH | {Population.AT_HOME: 0.2}
_DISORDERED = (Population.PATIENTS, Population.CLEARLY_HOARSE)

_SPEECH_STRENGTH = 0.06
_HOME_SPREAD_PENALTY, _HOME_SHIFT_PENALTY = 0.03, 0.3
_OVERLAP = 0.7
"""The vowel and the speech tell partly the same, so their log-odds do not add up in full."""
_INNER_FOLDS = 5

_HEALTHY_GRADE = 0.4
"""Assumed of healthy people, whom no clinician graded."""
_UNGRADED_PEOPLE = {Population.OLDER: 4.0, Population.BOOTH_HEALTHY: 15.0}
_GRADE_RIDGE = 4.0
_DESCRIPTOR_SCALE, _CPPS_SCALE, _SPEECH_SCALE = 0.15, 3.0, 1.0


def fit_voice(training_set: CohortExamples, heard: np.ndarray, seed: int) -> Model:
    """The whole model and its guard, from nothing but the sittings in the mask `heard`."""
    cohort = training_set.cohort
    vowels = {i: each for i, each in enumerate(training_set.vowels) if each and heard[i]}
    spoken = {i: each for i, each in enumerate(training_set.speech) if each and heard[i]}

    terms = fit_terms([*vowels.values()], cohort.sexes[[*vowels]])
    takes = {index: mean_terms(terms, each) for index, each in vowels.items()}
    uncalibrated = _vowel_head(takes, cohort)
    held_out = _held_out_log_odds(takes, cohort, seed)
    slope, offset = _calibration(held_out, cohort)
    vowel = Linear(slope * uncalibrated.weights, slope * uncalibrated.bias + offset)

    rows = np.vstack([matrix for each in spoken.values() for matrix in each.matrices])
    scaling = Scaling(rows.mean(axis=0), 1 / (rows.std(axis=0) + 1e-3))
    passages = {
        index: Terms(scaling(np.vstack(each.matrices)), [*each.augmentations])
        for index, each in spoken.items()
    }
    passage = _speech_head(passages, cohort)
    both = Linear(
        _OVERLAP * np.append(vowel.weights, slope * passage.weights),
        _OVERLAP * (vowel.bias + slope * passage.bias),
    )

    vowel_grade, both_grade = _grade_heads(takes, passages, passage, cohort)
    graph = voice_graph(terms, scaling, Heads(vowel, vowel_grade), Heads(both, both_grade))
    scores = {index: slope * each + offset for index, each in held_out.items()}
    card = with_thresholds(_CARD, cohort, scores)
    return Model(graph, card, [fit_distance_guard(training_set, heard)])


def _vowel_head(takes: Mapping[int, Terms], cohort: Cohort) -> Linear:
    chosen, shares = _weighted(takes, cohort, _VOWEL_SHARES)
    part = [
        dataclasses.replace(takes[index], rows=takes[index].rows[:, _WEIGHED]) for index in chosen
    ]
    labels = cohort.among(*_DISORDERED)[chosen]
    # Age is confounded with the label in the booth alone.
    ages = np.where(cohort.among(*_BOOTH), cohort.ages, np.nan)[chosen]
    model = penalised_logistic(part, labels, ages, invariance_penalty(part, labels), shares)
    weights = np.zeros(len(_WEIGHED))
    weights[_WEIGHED] = model.coef_[0]
    return Linear(weights, model.intercept_[0])


def _speech_head(passages: Mapping[int, Terms], cohort: Cohort) -> Linear:
    """Whatever varies among ordinary people's languages, texts and microphones is penalised."""
    chosen, shares = _weighted(passages, cohort, _SPEECH_SHARES)
    part, labels = [passages[index] for index in chosen], cohort.among(*_DISORDERED)[chosen]
    centres = np.array([each.centre for each in part])
    home, booth = (
        centres[cohort.among(population)[chosen]]
        for population in (Population.AT_HOME, Population.BOOTH_HEALTHY)
    )
    shift = home.mean(axis=0) - booth.mean(axis=0)
    penalty = _SPEECH_STRENGTH * invariance_penalty(part, labels)
    penalty += _HOME_SPREAD_PENALTY * np.cov(home.T) + _HOME_SHIFT_PENALTY * np.outer(shift, shift)
    model = penalised_logistic(part, labels, np.full(len(part), np.nan), penalty, shares)
    return Linear(model.coef_[0], model.intercept_[0])


def _weighted(
    takes: Mapping[int, Terms], cohort: Cohort, shares: Mapping[Population, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The sittings of those populations, and weights that give each population its share."""
    weights = np.zeros(len(cohort))
    for population, share in shares.items():
        members = np.intersect1d([*takes], np.flatnonzero(cohort.among(population)))
        weights[members] = share / max(1, len(members))
    return np.flatnonzero(weights), weights[weights > 0]


def _held_out_log_odds(
    takes: Mapping[int, Terms], cohort: Cohort, seed: int
) -> dict[int, np.ndarray]:
    """Of each recording, then of those of its augmentations that are near enough to be judged."""
    indices, scores = np.array([*takes]), {}
    strata, speakers = cohort.corpora[indices], cohort.speakers[indices]
    for train, test in speaker_folds(strata, speakers, seed=seed, count=_INNER_FOLDS):
        head = _vowel_head({index: takes[index] for index in indices[train]}, cohort)
        for index in indices[test]:
            near = [kind != DISTANT for kind in ("", *takes[index].kinds)]
            scores[index] = head(takes[index].rows[near])
    return scores


def _calibration(held_out: Mapping[int, np.ndarray], cohort: Cohort) -> tuple[float, float]:
    """The slope and offset, from the one corpus that has both classes."""
    booth = [index for index in held_out if cohort.sittings[index].population in _BOOTH]
    log_odds = np.concatenate([held_out[index] for index in booth])
    truth = cohort.among(*_DISORDERED)[booth].repeat([len(held_out[index]) for index in booth])
    slope, offsets = platt_scaling(np.outer(log_odds, [0, 1]), truth.astype(int))
    return slope, offsets[1] - offsets[0]


def _grade_heads(
    takes: Mapping[int, Terms], passages: Mapping[int, Terms], passage: Linear, cohort: Cohort
) -> tuple[Linear, Linear]:
    """So few people are graded that speech gives only its CPPS and its log-odds."""
    width, vowel_width = len(_WEIGHED), len(_VOWEL.names)
    vowel = _DESCRIPTOR_SCALE * np.eye(width + len(speech.NAMES))[:, :vowel_width]
    spoken = np.zeros((len(vowel), 2))
    spoken[width + speech.NAMES.index(speech.CPPS), 0] = _CPPS_SCALE
    spoken[width:, 1] = _SPEECH_SCALE * passage.weights
    both = {
        index: Terms(np.hstack([take.rows[:1], passages[index].rows[:1]]), [])
        for index, take in takes.items()
        if index in passages
    }
    return (
        _grade_head(takes, vowel[:width], cohort),
        _grade_head(both, np.hstack([vowel, spoken]), cohort),
    )


def _grade_head(takes: Mapping[int, Terms], basis: np.ndarray, cohort: Cohort) -> Linear:
    """Ridge regression on the terms' projection onto `basis`, shape (terms, features)."""
    ungraded, weights = _weighted(takes, cohort, _UNGRADED_PEOPLE)
    graded: Sequence[int] = [index for index in takes if not np.isnan(cohort.grades[index])]
    chosen = [*ungraded, *graded]
    model = Ridge(_GRADE_RIDGE).fit(
        np.array([takes[index].rows[0] for index in chosen]) @ basis,
        np.nan_to_num(cohort.grades[chosen], nan=_HEALTHY_GRADE),
        np.append(weights, np.ones(len(graded))),
    )
    return Linear(basis @ model.coef_, model.intercept_)
