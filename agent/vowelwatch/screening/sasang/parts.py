"""One part of the procedure, and whether it is fit to measure."""

from dataclasses import dataclass, field, replace

import numpy as np

from vowelwatch.block import Block
from vowelwatch.measures.resampling import resample
from vowelwatch.result import Reason
from vowelwatch.screening.finding.extent import background_level
from vowelwatch.screening.finding.gate import tick_levels
from vowelwatch.screening.finding.listener import best_take
from vowelwatch.screening.finding.quality import ClipMeter, objection
from vowelwatch.screening.finding.take import NO_VOWEL, TOO_SHORT, Take
from vowelwatch.screening.guided.protocol import READINGS, VOWELS, part_title
from vowelwatch.screening.sasang.readings import find_readings, is_speech, is_voiced
from vowelwatch.screening.sasang.stretches import Sound, Stretch

MARGIN_S = 0.5
"""Of pause on each side of a part, from which the background is measured."""
NOT_A_SENTENCE = Reason(
    "not_a_sentence", "No whole sentence was heard. Read all of it aloud, at your usual pace."
)
_FOR_ANY_VOWEL = {
    TOO_SHORT.code: "The vowel was too short. Hold it for about three seconds.",
    NO_VOWEL.code: "No steady vowel was heard. Hold it on one pitch for about three seconds.",
}


@dataclass(frozen=True)
class Part:
    """A vowel with its `take`, or a `reading` of the sentence."""

    key: str
    audio: Block
    take: Take | None = None
    reading: Stretch | None = None


@dataclass
class Found:
    """What some audio holds: the fit parts by key, and why others are not among them."""

    parts: dict[str, Part] = field(default_factory=dict)
    faults: dict[str, Reason] = field(default_factory=dict)
    notes: list[Reason] = field(default_factory=list)

    @property
    def take(self) -> Take | None:
        """Of the /a/."""
        return self.parts["a"].take if "a" in self.parts else None

    def add(self, key: str, outcome: Part | Reason) -> None:
        if isinstance(outcome, Part):
            self.parts[key] = replace(outcome, key=key)
        else:
            reason = worded_for(key, outcome)
            self.faults[key] = Reason(reason.code, f"In {part_title(key)}: {reason.message}")


def worded_for(key: str, reason: Reason) -> Reason:
    """The listener's advice asks for "aaah", which would mislead at any other vowel."""
    message = _FOR_ANY_VOWEL.get(reason.code) if key != "a" else None
    return Reason(reason.code, message) if message else reason


def cut(audio: Block, start_s: float, end_s: float) -> Block:
    first, stop = (max(0, round(seconds * audio.rate)) for seconds in (start_s, end_s))
    return Block(audio.samples[first:stop].copy(), audio.rate)


def sound_of(audio: Block) -> Sound:
    return Sound.of(resample(audio.samples, audio.rate))


def vowel_part(key: str, audio: Block, start_s: float = 0.0) -> Part | Reason:
    """`start_s` is where `audio` lies in its recording."""
    take = best_take([audio])
    if take.reason:
        return take.reason
    return Part(key, audio, replace(take, start_s=round(start_s + (take.start_s or 0), 3)))


def reading_part(key: str, audio: Block, reading: Stretch) -> Part | Reason:
    """`reading` is a stretch of `audio`'s sound."""
    spoken = cut(audio, reading.start_s, reading.end_s)
    clips = ClipMeter(audio.rate)
    clips.push(spoken)
    clipped = clips.share(0, spoken.duration_s, reading.samples)
    level_db = float(np.percentile(tick_levels(reading.samples), 75))
    before, after = (tick_levels(pause) for pause in reading.margins(MARGIN_S))
    background = background_level(before, after)
    snr_db = None if background is None else level_db - background
    with_margins = cut(audio, reading.start_s - MARGIN_S, reading.end_s + MARGIN_S)
    return objection(level_db, snr_db, clipped) or Part(key, with_margins, reading=reading)


def one_reading(key: str, audio: Block) -> Part | Reason:
    """All the speech in `audio`, less any cough or click before and after it."""
    voiced = [stretch for stretch in sound_of(audio).stretches() if is_voiced(stretch)]
    if not voiced or not is_speech(reading := voiced[0].through(voiced[-1])):
        return NOT_A_SENTENCE
    return reading_part(key, audio, reading)


def parts_in_file(key: str, audio: Block) -> Found:
    """The part that a file is named for. The first reading's file may hold the second too."""
    found = Found()
    if key in VOWELS:
        found.add(key, vowel_part(key, audio))
    elif key == READINGS[0] and len(both := find_readings(sound_of(audio).stretches())) == 2:
        for each, reading in zip(READINGS, both, strict=True):
            found.add(each, reading_part(each, audio, reading))
    else:
        found.add(key, one_reading(key, audio))
    return found
