"""MDVP's three spectral ratios of harmonic and inharmonic energy."""

import numpy as np

from vowelwatch.measures.analysis import VowelAnalysis
from vowelwatch.measures.frames import TINY, median
from vowelwatch.measures.spectra import FREQUENCIES, band
from vowelwatch.result import Values

_HERTZ = FREQUENCIES[band(0, 5800)].astype(np.float32)
_BANDS_HZ = [(70, 4500), (70, 1600), (1600, 4500), (1500, 4500), (2800, 5800)]
_BANDS = np.zeros((len(_HERTZ), len(_BANDS_HZ)), np.float32)
for _column, _edges in enumerate(_BANDS_HZ):
    _BANDS[band(*_edges), _column] = 1
_FRAMES_AT_ONCE = 128
_MIDWAY = 0.3
"""The share of each gap between harmonics, round its middle, that shows the noise."""
_STEADIEST = 0.25
_LEAST_HARMONIC = 0.01


def noise_measures(vowel: VowelAnalysis) -> Values:
    """NHR, VTI and SPI as power ratios, in MDVP's bands.

    The level midway between a voiced frame's harmonics is taken as its noise.
    """
    times, spectra, pitch = vowel.spectrum_times, vowel.spectra, vowel.pitch
    f0 = np.interp(times, pitch.times, pitch.f0)
    voiced = np.flatnonzero(~np.isnan(f0))
    if not len(voiced):
        return {}
    batches = np.split(voiced, range(_FRAMES_AT_ONCE, len(voiced), _FRAMES_AT_ONCE))
    harmonic, noise = np.hstack([_energies(spectra[at, : len(_HERTZ)], f0[at]) for at in batches])
    whole, low, high, _, _ = harmonic.T
    _, _, _, hiss, turbulence = noise.T
    strength = np.interp(times[voiced], pitch.times, pitch.strength)
    steadiest = np.argsort(strength, kind="stable")[-int(np.ceil(_STEADIEST * len(strength))) :]
    return {
        "nhr": (hiss / whole).mean(),
        "vti": (turbulence / whole)[steadiest].mean(),
        # One frame with next to no high harmonics would swamp a mean of this ratio.
        "spi": median(low / high),
    }


def _energies(spectra: np.ndarray, f0: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Harmonic and inharmonic energy, each as frames × bands."""
    position = _HERTZ / f0[:, None].astype(np.float32)
    midway = (np.abs(position - np.floor(position) - 0.5) < _MIDWAY / 2).astype(np.float32)
    noise = (spectra * midway) @ _BANDS / (midway @ _BANDS / _BANDS.sum(axis=0) + TINY)
    energy = spectra @ _BANDS + TINY
    return np.maximum(energy - noise, _LEAST_HARMONIC * energy), noise
