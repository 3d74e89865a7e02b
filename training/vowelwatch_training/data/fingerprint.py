"""What a recording is as a file, before any voice is looked for in it."""

from dataclasses import dataclass

import numpy as np
import soxr
from scipy import fft

from vowelwatch.audio.block import Block

_RATE = 8000
_BAND_HZ = (100, 3400)
_LONGEST_S = 10
_BIN_HZ = 4
_SHORTEST_OVERLAP_S = 0.3


@dataclass(frozen=True)
class Fingerprint:
    rate: int
    duration_s: float
    spectrum: np.ndarray
    """Of unit length, or zero for silence. Gain, delay, rate and codec barely change it."""


def fingerprint(audio: Block, _rng: np.random.Generator) -> Fingerprint:
    length = _LONGEST_S * _RATE
    power = np.abs(fft.rfft(_telephone_band(audio), length)) ** 2
    low, high = (hertz * _LONGEST_S for hertz in _BAND_HZ)
    spectrum = power[low:high].reshape(-1, _BIN_HZ * _LONGEST_S).sum(axis=1) ** 0.25
    return Fingerprint(audio.rate, audio.duration_s, _unit(spectrum - spectrum.mean()))


def similarity(first: Block, second: Block) -> float:
    """How alike two waveforms are where they overlap best: 1 for the same audio."""
    one, other = _telephone_band(first), _telephone_band(second)
    correlation = _correlation(one, other, flattening=0.5)
    lag = int(correlation.argmax())
    lag = lag if lag < len(one) else lag - len(correlation)
    one, other = one[max(lag, 0) :], other[max(-lag, 0) :]
    shared = min(len(one), len(other))
    if shared < _SHORTEST_OVERLAP_S * _RATE:
        return 0.0
    # With a flat spectrum the breath noise must agree too. Harmonics agree for any steady voices
    # of one pitch.
    window = np.hanning(shared)
    return float(_correlation(one[:shared] * window, other[:shared] * window, flattening=1).max())


def _correlation(one: np.ndarray, other: np.ndarray, *, flattening: float) -> np.ndarray:
    """At each circular lag. It is a magnitude, so polarity and a filter's phase do not count."""
    length = fft.next_fast_len(len(one) + len(other), real=True)
    hertz = fft.rfftfreq(length, 1 / _RATE)
    inside = (hertz >= _BAND_HZ[0]) & (hertz < _BAND_HZ[1])
    spectra = [fft.rfft(signal, length) * inside for signal in (one, other)]
    one, other = (_unit(each / (np.abs(each) + 1e-12) ** flattening) for each in spectra)
    return np.abs(fft.ifft(one * other.conj(), length, norm="forward"))


def _telephone_band(audio: Block) -> np.ndarray:
    start = int(np.argmax(np.abs(audio.samples) >= 0.1 * np.abs(audio.samples).max()))
    return soxr.resample(audio.samples[start : start + _LONGEST_S * audio.rate], audio.rate, _RATE)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
