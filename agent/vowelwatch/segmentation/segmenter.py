"""Cuts a stream into labelled segments. Microphone, files and training all pass here."""

import numpy as np

from vowelwatch.audio.block import Block, Samples
from vowelwatch.measures.frames import frames_of, quantile
from vowelwatch.measures.resampling import Resampler
from vowelwatch.segmentation.cutting import (
    PAUSE_TICKS,
    SHORTEST_ATTEMPT_S,
    SHORTEST_UNASKED_S,
    Cutter,
)
from vowelwatch.segmentation.endpoints import is_even
from vowelwatch.segmentation.gate import SILENCE_DB, TICK, TICK_S, Gate, levels_of
from vowelwatch.segmentation.labeller import SPEECH, Labeller, shipped_labeller
from vowelwatch.segmentation.live import OnLive
from vowelwatch.segmentation.quality import ClipMeter
from vowelwatch.segmentation.segment import Segment
from vowelwatch.segmentation.sound import Sound

_FIRST_LOOK_TICKS, _LOOK_TICKS = 25, 50
_FEWER_LOOKS = 5
"""Unhurried, it takes one look in this many."""
_LIVE_BREAK_TICKS = 4
_LIVE_TOGETHER = 2
"""A pair of frames costs a third less than the two alone, so one waits for the next."""
_PEAKS_DB = 4.0
_DRONE_FRAMES = 36
_DRONE_DOUBT = 0.2
_ONSET_DB = 6.0


class Segmenter:
    """Push it blocks, of any size, and it returns the segments that ended in them.

    Unasked, only a long, clear vowel gives a segment. When something was `asked` for, every sound
    does, and a short vowel is enough. A caller that wants running `speech` must say so: even talk
    is otherwise taken for the background, as a crowd's murmur is. Where nobody waits for prompts or
    live frames, it can be `unhurried`: it then labels in long stretches, which costs less.
    """

    def __init__(
        self,
        *,
        asked: bool = False,
        speech: bool = False,
        unhurried: bool = False,
        on_live: OnLive | None = None,
        labeller: Labeller | None = None,
    ) -> None:
        self.level_db: float | None = None
        self.loudest_db = self._last_db = SILENCE_DB
        self._asked, self._on_live = asked or speech, on_live
        self._unhurried = unhurried
        self._labeller = labeller or shipped_labeller()
        self._stream: _Stream | None = None
        self._earlier_s = 0.0
        self._gate = Gate()
        self._sound: Sound | None = None
        self._cutter = Cutter(asked=self._asked, speech=speech)

    @property
    def elapsed_s(self) -> float:
        return self._stream.received_s if self._stream else self._earlier_s

    @property
    def background_db(self) -> float | None:
        return self._gate.background_db

    @property
    def sounding_s(self) -> float:
        """The length so far of the sound under way, unless that may be the room or far off."""
        sound = self._sound
        if not sound:
            return 0.0
        is_near = self._gate.pause and max(sound.levels) > self._cutter.soft_db + _PEAKS_DB
        return (
            (sound.ticks - self._gate.quiet_ticks) * TICK_S
            if is_near or sound.seemed_vowel
            else 0.0
        )

    @property
    def held_s(self) -> float:
        """The length so far of a vowel that is under way and not clipped."""
        if not (self._sound and self.sounding_s):
            return 0.0
        return max(self._sound.held_s - self._gate.quiet_ticks * TICK_S, 0.0)

    @property
    def wants_speech(self) -> bool:
        return self._cutter.wants_speech

    @wants_speech.setter
    def wants_speech(self, wanted: bool) -> None:
        self._cutter.wants_speech = wanted

    @property
    def _is_heeded(self) -> bool:
        return self._asked or self._gate.stood_out

    def push(self, block: Block) -> list[Segment]:
        segments = []
        if block.after_gap:
            self._cutter.gaps_s.append(self.elapsed_s)
        if self._stream and self._stream.rate != block.rate:
            segments = self.finish()
        self._stream = stream = self._stream or _Stream(block.rate, self._earlier_s)
        return segments + self._hear(stream, stream.push(block))

    def settle(self) -> None:
        """Take the sound under way for the room's own, as after asking for silence."""
        if self._sound:
            self._gate.absorb(list(self._sound.levels)[-_FIRST_LOOK_TICKS:])
            self._sound = None

    def finish(self) -> list[Segment]:
        """End the stream, and with it the sound under way."""
        stream = self._stream
        if not stream:
            return []
        segments = self._hear(stream, stream.flush()) + self._close()
        self._earlier_s, self._stream, self._gate = stream.received_s, None, Gate()
        return segments

    def _hear(self, stream: "_Stream", ticks: Samples) -> list[Segment]:
        if not len(ticks):
            return []
        segments, levels = [], levels_of(ticks).tolist()
        if self._gate.rest(levels):
            stream.ticks += len(levels)
        else:
            for tick, level in zip(ticks, levels, strict=True):
                segments += self._tick(stream, tick, level)
        self._show_live(1 if self._gate.quiet_ticks else _LIVE_TOGETHER)
        # A level counts if it lasts for two ticks, which a click does not.
        lasting = map(min, [self._last_db, *levels], levels)
        self.loudest_db, self._last_db = max(self.loudest_db, *lasting), levels[-1]
        self.level_db = round(levels[-1], 1)
        stream.clips.forget(self._sound.start_s if self._sound else stream.heard_s)
        return segments

    def _tick(self, stream: "_Stream", tick: Samples, level: float) -> list[Segment]:
        self._gate.push(level)
        if self._gate.is_open and not self._sound:
            self._cutter.begin(self._gate.pause)
            self._sound = Sound(tick, stream.heard_s, stream.clips, self._labeller, self._cutter)
        stream.ticks += 1
        if not self._sound:
            return []
        self._sound.extend(tick, level)
        return self._follow(self._sound)

    def _follow(self, sound: Sound) -> list[Segment]:
        if not self._gate.is_open:
            return self._close()
        if sound.is_full:
            self._gate.absorb([quantile(np.array(sound.levels), 0.9)] * PAUSE_TICKS)
            return self._close()
        segments = []
        if self._gate.may_be_ducked:
            segments = self._look(sound) if self._unhurried else []
            if sound.seemed_vowel and sound.keeps_its_pitch():
                self._gate.hold()
        if sound.ticks % _LOOK_TICKS == _FIRST_LOOK_TICKS:
            is_due = not self._unhurried or (sound.ticks // _LOOK_TICKS + 1) % _FEWER_LOOKS == 0
            if is_due or self._may_be_drone(sound):
                segments += self._look(sound)
            if self._may_be_drone(sound) and not self._holds_voice(sound):
                segments += self._close()
                self._gate.absorb(list(sound.levels)[-_FIRST_LOOK_TICKS:])
                return segments
        if self._on_live and sound.seems_vowel and self._gate.quiet_ticks < _LIVE_BREAK_TICKS:
            sound.mark_live()
        return segments

    def _look(self, sound: Sound) -> list[Segment]:
        if not self._is_heeded:
            return []
        self._show_live()
        segments = sound.look()
        if sound.seems_a and not self._unhurried:
            sound.advance()
        return segments

    def _show_live(self, fewest: int = 1) -> None:
        if self._on_live and self._sound and (frames := self._sound.live_frames(fewest)):
            self._on_live(frames)

    def _holds_voice(self, sound: Sound) -> bool:
        wanted = sound.labels.probabilities[-_DRONE_FRAMES:, : SPEECH + self.wants_speech]
        return bool(wanted.sum() > _DRONE_DOUBT * len(wanted))

    def _may_be_drone(self, sound: Sound) -> bool:
        """A noise that goes on and is no voice is the new background, as when a fan starts."""
        if sound.ticks < PAUSE_TICKS or sound.seemed_vowel:
            return False
        levels = np.array(sound.levels)
        is_rising = levels[-1] > quantile(levels, 0.5) + _ONSET_DB
        return is_even(levels) and not is_rising

    def _close(self) -> list[Segment]:
        self._show_live()
        sound, self._sound = self._sound, None
        least_s = SHORTEST_ATTEMPT_S if self._asked else SHORTEST_UNASKED_S
        if not sound or not self._is_heeded or sound.ticks * TICK_S < least_s:
            return []
        return sound.close()


class _Stream:
    """Blocks at one rate in, whole ticks at the analysis rate out."""

    def __init__(self, rate: int, start_s: float) -> None:
        self.rate = rate
        self.clips = ClipMeter(rate, start_s)
        self.ticks = 0
        self._start_s, self._received = start_s, 0
        self._resampler = Resampler(rate)
        self._rest = np.zeros(0, np.float32)

    @property
    def received_s(self) -> float:
        return self._start_s + self._received / self.rate

    @property
    def heard_s(self) -> float:
        return self._start_s + self.ticks * TICK_S

    def push(self, block: Block) -> Samples:
        self._received += len(block.samples)
        self.clips.push(block)
        return self._whole_ticks(self._resampler.push(block.samples))

    def flush(self) -> Samples:
        return self._whole_ticks(self._resampler.push(np.zeros(0), last=True))

    def _whole_ticks(self, samples: Samples) -> Samples:
        samples = np.concatenate([self._rest, samples])
        ticks = frames_of(samples, TICK, TICK)
        self._rest = samples[ticks.size :]
        return ticks
