"""How sharply the glottis excites each wide band, seen in the bands' envelopes.

A firm closure strikes every band at once, each cycle. Breath noise does neither. This is the idea
of the glottal-to-noise excitation ratio (Michaelis, Gramss and Strube, 1997).
"""

import numpy as np

from vowelwatch.features.descriptors.comb import Comb
from vowelwatch.features.descriptors.pieces import Pieces, columns
from vowelwatch.measures.correlation import spectrum
from vowelwatch.measures.frames import RATE, TINY, decibels
from vowelwatch.measures.spectra import BIN_HZ

_CENTRES_HZ = np.array([650, 1250, 1900, 2600, 3300, 4100, 5000, 6200])
_WIDTH_HZ = 1300
_BAND_RATE = RATE / 16
_TOPS_HZ = _CENTRES_HZ + _WIDTH_HZ / 2
_ONE, _OTHER = np.triu_indices(len(_CENTRES_HZ), 1)
_ONE, _OTHER = (each[(_OTHER - _ONE <= 2) | (_ONE == 0)] for each in (_ONE, _OTHER))

NEEDS_HZ = (
    columns("pulse_depth", _CENTRES_HZ, _TOPS_HZ)
    | columns("pulse_skew", _CENTRES_HZ, _TOPS_HZ)
    | columns("pulse_at_f0", _CENTRES_HZ, _TOPS_HZ)
    | {
        f"together_{_CENTRES_HZ[one]}_{_CENTRES_HZ[other]}": float(_TOPS_HZ[other])
        for one, other in zip(_ONE, _OTHER, strict=True)
    }
)


def describe(power: np.ndarray, comb: Comb, pieces: Pieces) -> list[np.ndarray]:
    """Statistics of the Hilbert envelopes of eight bands, each named by its centre F in hertz.

    `power` is linear, shape (frames, bins), and each array has shape (pieces, columns). Envelopes
    are relative to their mean, and lose what is slower than 0.4 times the pitch.

    - `pulse_depth_F`: the modulation depth, as the envelope's standard deviation.
    - `pulse_skew_F`: its skewness, squashed to between -1 and 1.
    - `pulse_at_f0_F`: its power within 10% of the pitch, in dB.
    - `together_F_G`: the correlation of two bands' envelopes.
    """
    envelopes = _envelopes(pieces.mean(power), comb.piece_f0, pieces)
    length = envelopes.shape[2]
    modulation = envelopes / (envelopes.mean(axis=2, keepdims=True) + TINY) - 1
    size = 256 * -(-length // 256)
    bins = spectrum(modulation, size)
    hertz = np.fft.rfftfreq(size, 1 / _BAND_RATE).astype(np.float32)
    ratio = hertz / comb.piece_f0[:, None]
    near_f0 = (np.abs(ratio - 1) < 0.1).astype(np.float32)[..., None]
    at_f0 = np.abs(bins) ** 2 @ near_f0

    high_passed = np.fft.irfft(bins * (ratio > 0.4)[:, None], size, norm="ortho")[..., :length]
    covariance = high_passed @ high_passed.transpose(0, 2, 1) / length
    depth = np.sqrt(covariance.diagonal(axis1=1, axis2=2) + 1e-6)
    return [
        depth,
        np.tanh(
            np.einsum("pbt,pbt->pb", high_passed * high_passed, high_passed)
            / (2 * length * depth**3)
        ),
        decibels(at_f0[..., 0] / length + 1e-5),
        covariance[:, _ONE, _OTHER] / (depth[:, _ONE] * depth[:, _OTHER]),
    ]


def _envelopes(mean_power: np.ndarray, f0: np.ndarray, pieces: Pieces) -> np.ndarray:
    """Shape (pieces, bands, time), whitened so that formants and the microphone do not count."""
    bins, offsets_hz = pieces.band_bins(_CENTRES_HZ, _BAND_RATE)
    smooth = np.array([_smoothed(*piece) for piece in zip(mean_power, f0, strict=True)])
    index = np.rint((_CENTRES_HZ[:, None] + offsets_hz) / BIN_HZ).astype(int)
    gains = (smooth**-0.5).take(index, axis=1, mode="clip")
    gains *= np.cos(np.pi * np.clip(offsets_hz / _WIDTH_HZ, -0.5, 0.5))
    return np.abs(pieces.band_signals(bins * gains))


def _smoothed(power: np.ndarray, f0: float) -> np.ndarray:
    """Under a triangle that reaches the next harmonics, which evens them out."""
    reach = f0 / BIN_HZ
    steps = np.arange(-int(reach), int(reach) + 1, dtype=np.float32)
    return np.convolve(power, 1 - np.abs(steps) / reach, "same").astype(np.float32)
