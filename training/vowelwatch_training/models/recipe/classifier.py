"""Logistic regression that learns to ignore whatever a room or a microphone changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular
from skl2onnx import update_registered_converter
from skl2onnx.algebra import onnx_ops
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.class_weight import compute_sample_weight

from vowelwatch_training.models.recipe.examples import DISTANT, REENCODED, VOICE_NOTE

LIMIT = 4.0
SIZE_SHARE = 1.5
SIZE_ROUNDING = 0.3
REGISTER_SHARE = 0.7
_REGISTER_SHARPNESS = 2.0
_WEIGHT_PENALTY = 0.06
_CHANGE_PENALTY = 1.0
_SHIFT_PENALTY = 4.5
# Another file of the same recording must get the same score, not just a near one. A voice note
# really is rougher, and ignoring that wholly would cost accuracy everywhere else. So would a
# distant take, which the guard mostly turns away.
_KIND_WEIGHTS = {REENCODED: 2.0, VOICE_NOTE: 0.35, DISTANT: 0.2}
_SMALL_GROUP = 20
_AGE_RANGE = (20, 55)
_AGE_SCALE = 0.08


class FeatureExpansion(TransformerMixin, BaseEstimator):
    """Turns each input into three terms: itself standardised, its size, and itself signed.

    The size lets a voice be unusual in either direction, as pressed and breathy ones are. The
    sign is how male the voice sounds, since one pitch is low for a woman and high for a man.
    That register is judged from the voice, never asked for, and is the last term.
    """

    def fit(self, rows: np.ndarray, male: np.ndarray) -> Self:
        self.mean_ = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.scale_ = (1 / (rows.std(axis=0, dtype=np.float64) + 1e-3)).astype(np.float32)
        judge = Ridge(0.02 * len(rows)).fit(self.standard(rows).astype(float), 2.0 * male - 1)
        self.weights_ = (_REGISTER_SHARPNESS * judge.coef_[:, None]).astype(np.float32)
        self.bias_ = np.array([_REGISTER_SHARPNESS * judge.intercept_], np.float32)
        return self

    def transform(self, rows: np.ndarray) -> np.ndarray:
        standard = self.standard(rows)
        register = np.tanh(standard @ self.weights_ + self.bias_)
        size = np.sqrt(standard * standard + SIZE_ROUNDING) * SIZE_SHARE
        return np.hstack([standard, size, standard * (register * REGISTER_SHARE), register])

    def standard(self, rows: np.ndarray) -> np.ndarray:
        return np.clip((rows - self.mean_) * self.scale_, -LIMIT, LIMIT)


@dataclass(frozen=True)
class Terms:
    """One recording's mean terms: a row for the original, then one for each augmentation."""

    rows: np.ndarray
    kinds: list[str]
    male: bool = False

    @cached_property
    def changes(self) -> np.ndarray:
        weights = np.array([_KIND_WEIGHTS.get(kind, 1.0) for kind in self.kinds])
        return (self.rows[1:] - self.rows[0]) * weights[:, None]

    @cached_property
    def centre(self) -> np.ndarray:
        return self.rows[0] + self.changes.sum(axis=0) / len(self.rows)


def penalised_logistic(
    takes: Sequence[Terms],
    labels: np.ndarray,
    ages: np.ndarray,
    penalty: np.ndarray,
    weights: np.ndarray | None = None,
) -> LogisticRegression:
    """The penalty is quadratic, so it becomes an ordinary ridge in whitened coordinates.

    With no `weights` for the takes, each label counts alike.
    """
    lower = np.linalg.cholesky(penalty)
    centres = np.array([take.centre for take in takes])
    # About their mean the solver needs far fewer steps, and only the intercept differs.
    mean = centres.mean(axis=0)
    whitened = solve_triangular(lower, (centres - mean).T, lower=True).T
    weights = compute_sample_weight("balanced", labels) if weights is None else weights
    # Age explains some of the label while fitting and is then dropped, so that the voice gains
    # less by merely sounding old.
    model = LogisticRegression(C=1 / weights.sum(), tol=1e-6, max_iter=1000)
    model.fit(np.column_stack([whitened, _age_term(ages)]), labels, weights)
    model.coef_ = solve_triangular(lower, model.coef_[:, :-1].T, lower=True, trans="T").T
    model.intercept_ -= model.coef_ @ mean
    model.n_features_in_ -= 1
    return model


def invariance_penalty(takes: Sequence[Terms], labels: np.ndarray) -> np.ndarray:
    """The matrix of a quadratic penalty: a ridge, plus how far each augmentation moves a score."""
    changes = np.vstack([take.changes for take in takes])
    # A shift that a whole group shares moves its rate of referral, so it costs far more.
    groups = np.array(
        [
            f"{kind} {label} {take.male}"
            for take, label in zip(takes, labels, strict=True)
            for kind in take.kinds
        ]
    )
    members = (groups == np.unique(groups)[:, None]).astype(changes.dtype)
    sizes = members.sum(axis=1, keepdims=True)
    shifts = members @ changes * (np.sqrt(sizes) / (sizes + _SMALL_GROUP))
    penalty = _CHANGE_PENALTY * (changes.T @ changes) + _SHIFT_PENALTY * (shifts.T @ shifts)
    return penalty / max(1, len(changes)) + _WEIGHT_PENALTY * np.eye(len(penalty))


def _age_term(ages: np.ndarray) -> np.ndarray:
    if np.isnan(ages).all():
        return np.zeros(len(ages))
    years = np.clip(ages, *_AGE_RANGE)
    return np.nan_to_num(years - np.nanmean(years)) * _AGE_SCALE


def _terms_shape(operator: Any) -> None:
    rows = operator.inputs[0].type
    operator.outputs[0].type = type(rows)([None, 3 * rows.shape[1] + 1])


def _terms_graph(scope: Any, operator: Any, container: Any) -> None:
    terms = operator.raw_operator

    def node(kind: str, *inputs: Any, **attributes: Any) -> Any:
        operation = getattr(onnx_ops, f"Onnx{kind}")
        return operation(*inputs, op_version=container.target_opset, **attributes)

    def number(value: float) -> np.ndarray:
        return np.array(value, np.float32)

    scaled = node("Mul", node("Sub", operator.inputs[0], terms.mean_), terms.scale_)
    standard = node("Clip", scaled, number(-LIMIT), number(LIMIT))
    rounded = node("Sqrt", node("Add", node("Mul", standard, standard), number(SIZE_ROUNDING)))
    size = node("Mul", rounded, number(SIZE_SHARE))
    register = node("Tanh", node("Add", node("MatMul", standard, terms.weights_), terms.bias_))
    signed = node("Mul", standard, node("Mul", register, number(REGISTER_SHARE)))
    outputs = operator.outputs[:1]
    joined = node("Concat", standard, size, signed, register, axis=1, output_names=outputs)
    joined.add_to(scope, container)


update_registered_converter(FeatureExpansion, "FeatureExpansion", _terms_shape, _terms_graph)
