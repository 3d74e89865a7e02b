"""The measures of an array of samples."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vowelwatch.block import Samples
from vowelwatch.measures.catalogue import CATALOGUE
from vowelwatch.measures.frames import centred
from vowelwatch.measures.resampling import resample
from vowelwatch.measures.threads import one_blas_thread
from vowelwatch.measures.voice import Voice, VoiceAnalyser
from vowelwatch.memory import keep_freed_arrays

LOWEST_RATE, HIGHEST_RATE = 4_000, 768_000


class Measure(NamedTuple):
    value: float | None
    """None if the recording has too little bandwidth, voicing or length to tell."""
    unit: str


@one_blas_thread()
def measure(samples: ArrayLike, rate: float, extras: Iterable[str] = ()) -> dict[str, Measure]:
    """Measure all of `samples`, a mono sustained vowel at `rate` hertz, integer or float.

    `extras` may name "gne", "formants" and "mfcc".
    """
    voice = analyse(samples, rate)
    found = {name: Measure(value, CATALOGUE[name].unit) for name, value in voice.measures.items()}
    if names := (extras,) if isinstance(extras, str) else tuple(extras):
        from vowelwatch.measures.extras import EXTRA_UNITS, extra_measures

        values = extra_measures(voice.samples, voice.bandwidth_hz, names, fo=voice.measures["fo"])
        found |= {name: Measure(value, EXTRA_UNITS[name]) for name, value in values.items()}
    return found


@one_blas_thread()
def analyse(samples: ArrayLike, rate: float) -> Voice:
    """Like `measure`, with the pitch track, cycles and frames behind the values."""
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise ValueError(f"rate is in hertz, from {LOWEST_RATE} to {HIGHEST_RATE}, not {rate}")
    keep_freed_arrays()
    audio = resample(_to_mono_float(samples), rate)
    return VoiceAnalyser(rate).summarise(audio, 0, len(audio))


def _to_mono_float(samples: ArrayLike) -> Samples:
    array = np.asarray(samples)
    if array.ndim == 2 and 1 in array.shape:
        array = array.ravel()
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        raise ValueError(
            f"samples must be one channel of real numbers, not {array.dtype} of shape "
            f"{array.shape}; choose a channel, as in samples[:, 0]"
        )
    if not len(array):
        raise ValueError("samples is empty")
    # No measure depends on gain or offset, so this serves every integer type and float scale.
    audio = array.astype(np.float32)
    if not np.isfinite(audio).all():
        raise ValueError("samples holds NaN or infinity")
    audio = centred(audio)
    return audio / (np.abs(audio).max() or 1)
