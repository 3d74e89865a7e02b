"""Viterbi's best path, with no loop over the steps: they are joined in pairs, and those again."""

import numpy as np

_PAIRS_AT_ONCE = 256


def best_states(gains: np.ndarray) -> np.ndarray:
    """The state before each step and after the last, given the gain of [from, to, step]."""
    states, _, steps = gains.shape
    if steps == 1:
        return np.array(divmod(gains.argmax(), states))
    pairs = steps // 2
    first, second = gains[:, :, : 2 * pairs : 2].copy(), gains[:, :, 1::2].copy()
    parts = (np.s_[..., at : at + _PAIRS_AT_ONCE] for at in range(0, pairs, _PAIRS_AT_ONCE))
    joined = [(first[part][:, :, None] + second[part]).max(axis=1) for part in parts]
    ends = best_states(np.concatenate([*joined, gains[:, :, 2 * pairs :]], axis=2))
    each = np.arange(pairs)
    middles = first[ends[:pairs], :, each] + second[:, ends[1 : pairs + 1], each].T
    path = np.empty(steps + 1, int)
    path[::2], path[1 : 2 * pairs : 2], path[-1] = ends[: pairs + 1], middles.argmax(1), ends[-1]
    return path
