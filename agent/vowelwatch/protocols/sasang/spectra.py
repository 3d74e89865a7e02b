"""Short-time spectra with the paper's frames: 40 ms, overlapping by half."""

import numpy as np

from vowelwatch.audio.block import Samples
from vowelwatch.measures.frames import RATE, centred, frames_of
from vowelwatch.measures.spectra import power

FRAME_S, STEP_S = 0.04, 0.02
FRAME, STEP = round(FRAME_S * RATE), round(STEP_S * RATE)

_WINDOW = np.hanning(FRAME).astype(np.float32)
_HERTZ = np.fft.rfftfreq(FRAME, 1 / RATE)
_BATCH = 128


def band_powers(samples: Samples, edges_hz: np.ndarray) -> np.ndarray:
    """Frames × bands, of samples at `RATE`. All bands together give the frame's mean square."""
    # A bin on an edge counts by its share inside.
    inside = np.minimum(_HERTZ[:, None] - edges_hz[:-1], edges_hz[1:] - _HERTZ[:, None])
    weights = np.clip(inside / _HERTZ[1] + 0.5, 0, 1) * 2 / np.square(_WINDOW).sum()
    frames = frames_of(samples, FRAME, STEP)
    powers = np.empty((len(frames), len(edges_hz) - 1))
    for first in range(0, len(frames), _BATCH):
        batch = slice(first, first + _BATCH)
        powers[batch] = power(centred(frames[batch]) * _WINDOW, FRAME) @ weights
    return powers
