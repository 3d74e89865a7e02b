"""What is published for each 90 ms of a vowel while it lasts."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from vowelwatch.audio.block import Samples
from vowelwatch.measures import spectra
from vowelwatch.measures.autocorrelation import spectral_pitch
from vowelwatch.measures.frames import RATE, frames_of
from vowelwatch.measures.modulation import FRAME, HOP
from vowelwatch.measures.modulation_metrics import TUNED
from vowelwatch.measures.voice import VoiceAnalyser, reportable
from vowelwatch.segmentation.gate import tick_levels


class LiveFrame(Struct, frozen=True):
    time_s: float
    level_db: float
    f0: float | None
    msh: float | None
    cil: float | None
    rala: float | None
    msp25: float | None
    msp75: float | None
    msp95: float | None


OnLive = Callable[[list[LiveFrame]], None]
"""Gets the frames that are new, in order."""


def live_frames(
    samples: Samples, start_s: float, due: range, analyser: VoiceAnalyser, bandwidth_hz: float
) -> list[LiveFrame]:
    """For those modulation frames of a sound, from the transforms that its measures need anyway."""
    analyser.spectra.advance(samples, final=True)
    power = analyser.spectra.within(0, len(samples))[1]
    middles = [index * HOP + FRAME // 2 for index in due]
    pitches = spectral_pitch(power[[round(middle / spectra.HOP) - 1 for middle in middles]])
    levels = np.sort(tick_levels(frames_of(samples, FRAME, HOP)[due.start : due.stop]))
    return [
        LiveFrame(
            round(start_s + middle / RATE, 3),
            round(level_db, 1),
            None if math.isnan(f0) else round(f0, 1),
            *(reportable(*named, bandwidth_hz) for named in zip(TUNED, metrics, strict=False)),
        )
        for middle, f0, level_db, metrics in zip(
            middles,
            pitches.tolist(),
            levels[:, levels.shape[1] // 2].tolist(),
            analyser.modulation.rows(samples, due).tolist(),
            strict=True,
        )
    ]
