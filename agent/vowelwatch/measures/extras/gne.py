"""Glottal-to-noise excitation ratio (Michaelis, Gramss and Strube, 1997).

A glottal pulse excites every band at once, so the bands' envelopes agree. Breath noise excites
each by itself.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vowelwatch.audio.block import Samples
from vowelwatch.measures.correlation import spectrum
from vowelwatch.measures.frames import RATE, TINY, centred
from vowelwatch.measures.prediction import inverse_filters
from vowelwatch.measures.resampling import resample
from vowelwatch.measures.totals import Totals

_RATE = 10_000
_ORDER, _FRAME, _STEP = 13, 300, 100
_BAND_HZ = 1000
_CENTRES_HZ = np.arange(500, 4501, 80)
_FEW_CENTRES_HZ = np.arange(500, 4501, 187)
_NEAREST = 3
_BAND_SHAPE = np.hanning(_BAND_HZ).astype(np.float32)
_APART = np.abs(_CENTRES_HZ[:, None] - _CENTRES_HZ) >= _BAND_HZ / 2
_LAGS_S = 0.0001 * np.arange(4)
"""Each pair of bands is compared in both orders, which covers the negative lags."""
_SHORTEST_S = 0.1
# In stretches of a second, memory stays small and a bin is a hertz wide.
_STRETCH = _RATE
_ENVELOPE = 2000


def gne(samples: Samples, bandwidth_hz: float) -> float | None:
    """From near 0 for noise to 1 for clean pulses, over a vowel at `RATE`."""
    if bandwidth_hz < _RATE / 2 or len(samples) < _SHORTEST_S * RATE:
        return None
    excitation = _excitation(resample(samples, RATE, _RATE))
    stretches = np.array_split(excitation, -(-len(excitation) // _STRETCH))
    products = np.sum([_envelope_products(stretch) for stretch in stretches], axis=0)
    sizes = np.sqrt(np.diagonal(products[0]))
    if not sizes.all():
        return None
    return float((products / np.outer(sizes, sizes))[:, _APART].max())


def envelope_totals(samples: Samples) -> Totals:
    """What `pooled_gne` needs of a sound at `RATE`, at a fraction of the cost of `gne`.

    The best pair of bands is nearly always as close as is allowed, and in step, so only such pairs
    are compared.
    """
    excitation = _excitation(resample(samples, RATE, _RATE))
    stretches = np.pad(excitation, (0, -len(excitation) % _STRETCH)).reshape(-1, _STRETCH)
    envelopes = _envelopes(spectrum(stretches, _STRETCH), _FEW_CENTRES_HZ, _BAND_HZ)
    rows = np.concatenate(envelopes, axis=1)[:, : len(excitation) * _BAND_HZ // _STRETCH].T
    pairs = rows[:, _NEAREST:] * rows[:, :-_NEAREST]
    return Totals({"envelope": rows, "envelope²": rows**2, "envelope pair": pairs})


def pooled_gne(totals: Totals) -> float:
    """The GNE of all the sounds whose `envelope_totals` were pooled."""
    means = totals.mean_row("envelope")
    variances = totals.mean_row("envelope²") - means**2
    covariances = totals.mean_row("envelope pair") - means[_NEAREST:] * means[:-_NEAREST]
    return float(np.max(covariances / np.sqrt(variances[_NEAREST:] * variances[:-_NEAREST] + TINY)))


def _envelopes(spectra: np.ndarray, centres_hz: np.ndarray, points: int) -> np.ndarray:
    """Hilbert envelopes, shape (..., bands, points), from spectra whose bins are 1 Hz wide."""
    bands = sliding_window_view(spectra, _BAND_HZ, axis=-1)[..., centres_hz - _BAND_HZ // 2, :]
    # NumPy's own padding would make it transform the rows one by one.
    padded = np.zeros((*bands.shape[:-1], points), np.complex64)
    np.multiply(bands, _BAND_SHAPE, out=padded[..., :_BAND_HZ])
    return np.abs(np.fft.ifft(padded))


def _excitation(samples: Samples) -> np.ndarray:
    """The sound with the vocal tract filtered out. Each frame's filter serves its middle."""
    frames = sliding_window_view(samples, _FRAME)[::_STEP]
    filters = inverse_filters(frames, np.hanning(_FRAME), _ORDER).astype(np.float32)
    start = (_FRAME - _STEP) // 2
    recent = sliding_window_view(frames[:, start - _ORDER : start + _STEP], _ORDER + 1, axis=1)
    return np.einsum("fnk,fk->fn", recent, filters[:, ::-1]).ravel()


def _envelope_products(stretch: np.ndarray) -> np.ndarray:
    """Lags × bands × bands: the sums of products of mean-free Hilbert envelopes."""
    envelopes = _envelopes(spectrum(stretch[None], _STRETCH)[0], _CENTRES_HZ, _ENVELOPE)
    envelopes = envelopes[:, : len(stretch) * _ENVELOPE // _STRETCH]
    # Envelopes are sampled too coarsely to shift by a lag, so their spectra are turned instead.
    spectra = spectrum(centred(envelopes), _ENVELOPE)
    parts = spectra.view(np.float32).T
    return np.array([(spectra * turn).view(np.float32) @ parts for turn in _turns()], np.float64)


@cache
def _turns() -> np.ndarray:
    hertz = np.arange(_ENVELOPE // 2 + 1)
    return np.exp(2j * np.pi * np.outer(_LAGS_S, hertz)).astype(np.complex64)
