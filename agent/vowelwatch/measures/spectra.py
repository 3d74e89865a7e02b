"""The short-time power spectra that the noise measures, the segmenter and the models share."""

import numpy as np

from vowelwatch.audio.block import Samples
from vowelwatch.measures.correlation import spectrum
from vowelwatch.measures.frames import RATE, centred

SPAN = 2048
"""82 ms: long enough to part the harmonics of a 65 Hz voice."""
HOP = SPAN // 2
BIN_HZ = RATE / SPAN
FREQUENCIES = np.fft.rfftfreq(SPAN, 1 / RATE)

_HANN = np.hanning(SPAN)
_WINDOW = (_HANN * np.sqrt(2 / np.sum(_HANN**2))).astype(np.float32)


def power(frames: np.ndarray, size: int, count: int | None = None) -> np.ndarray:
    """The first `count` bins of each row's power spectrum, zero-padded to `size` points."""
    sizes = np.abs(spectrum(frames, size)[..., :count])
    return np.square(sizes, out=sizes)


def power_spectra(frames: Samples) -> np.ndarray:
    """Hann-windowed power, shape (frames, 1025), of frames of SPAN samples at RATE.

    Each row sums to its frame's mean square. FREQUENCIES has the bins' centres in hertz.
    """
    windowed = centred(frames)
    windowed *= _WINDOW
    return power(windowed, SPAN)


def band(low_hz: float, high_hz: float) -> slice:
    """The bins of `power_spectra` between two frequencies."""
    return slice(round(low_hz / BIN_HZ), round(high_hz / BIN_HZ))
