"""One sound, from the gate's opening to its closing, cut into segments as it is labelled."""

from collections import deque

import numpy as np

from vowelwatch.audio.block import Samples
from vowelwatch.measures import modulation, pitch
from vowelwatch.measures.frames import RATE, median, with_room
from vowelwatch.measures.spectra import HOP
from vowelwatch.measures.voice import VoiceAnalyser
from vowelwatch.segmentation.cues import AHEAD
from vowelwatch.segmentation.cutting import PAUSE_TICKS, Cutter, Tape
from vowelwatch.segmentation.gate import BRIDGE_TICKS, TICK, TICK_S
from vowelwatch.segmentation.labeller import Labeller
from vowelwatch.segmentation.labels import Labels, Span
from vowelwatch.segmentation.live import LiveFrame, live_frames
from vowelwatch.segmentation.quality import MOST_CLIPPED, ClipMeter
from vowelwatch.segmentation.segment import LONGEST_S, Segment

_MOST_SAMPLES = round((LONGEST_S + 2) / TICK_S) * TICK
_BEFORE_BREAK = slice(-2 * BRIDGE_TICKS * TICK, -BRIDGE_TICKS * TICK)
_LAST_MOMENT = slice(-8 * TICK, None)
_SETTLED_FRAMES = AHEAD + 8
"""A span that ended this long ago will not grow again."""
_CHECKED_FOR_CLIPS = 3 * RATE
_LEAD_IN_FRAMES = 40
_PIECE_FRAMES = round(5 * RATE / HOP)


class Sound:
    """Keeps the samples, at RATE, that are not yet part of a segment."""

    def __init__(
        self, first: Samples, start_s: float, clips: ClipMeter, labeller: Labeller, cutter: Cutter
    ) -> None:
        # Starting at the first sample that stirs puts the frames in the same places in the voice,
        # however much silence came before it.
        stir = np.abs(first - first[0])
        skipped = int(np.argmax(stir > 0.02 * stir.max()))
        self.start_s = start_s + skipped / RATE
        """Of the samples that it still keeps."""
        self.ticks = 0
        self.levels: deque[float] = deque(maxlen=PAUSE_TICKS)
        self.labels = Labels(labeller)
        self.seems_vowel = self.seemed_vowel = self.seems_a = False
        self._clips, self._cutter = clips, cutter
        self._analyser = VoiceAnalyser(clips.rate)
        self._buffer = np.empty(4 * RATE, np.float32)
        self._length = -skipped
        self._shown = self._due = self._onset = 0
        self._live_bandwidth_hz = 0.0

    @property
    def samples(self) -> Samples:
        return self._buffer[: self._length]

    @property
    def is_full(self) -> bool:
        return self._length >= _MOST_SAMPLES

    @property
    def held_s(self) -> float:
        """The length of the vowel under way, unless it is clipped. Any sound starts as one."""
        vowel = self.samples[self._onset :]
        if len(vowel) < TICK or (len(self.labels) and not self.seems_vowel):
            return 0.0
        latest, now_s = vowel[-_CHECKED_FOR_CLIPS:], self.start_s + self._length / RATE
        clipped = self._clips.share(now_s - len(latest) / RATE, now_s, latest)
        return len(vowel) / RATE if clipped <= MOST_CLIPPED else 0.0

    def extend(self, tick: Samples, level: float) -> None:
        if self._length + TICK > len(self._buffer):
            size = min(4 * len(self._buffer), _MOST_SAMPLES + TICK)
            self._buffer = with_room(self.samples, size)
        new = tick[max(0, -self._length) :]
        self._length += TICK
        self._buffer[self._length - len(new) : self._length] = new
        self.ticks += 1
        self.levels.append(level)

    def look(self) -> list[Segment]:
        """Label what is new, and hand on the segments that have ended."""
        # A mark counts from the start of the samples, which may now move.
        self._due = 0
        spans, count = self._label(), len(self.labels)
        last = spans[-1]
        if not last.is_vowel and last.stop - last.first > _PIECE_FRAMES + _SETTLED_FRAMES:
            middle = self.labels.quietest(count - 3 * _SETTLED_FRAMES, count - _SETTLED_FRAMES)
            spans[-1:] = last._replace(stop=middle), last._replace(first=middle)
        ended = sum(span.stop <= count - _SETTLED_FRAMES for span in spans)
        # A new start would mean analysing the vowel again, which a short lead-in is not worth.
        is_first_vowel = last.is_vowel and sum(span.is_vowel for span in spans) == 1
        if is_first_vowel and last.first < _LEAD_IN_FRAMES:
            ended = 0
        segments = self._cut(spans, ended)
        if ended:
            self._drop(spans[ended].first)
        if not self.seems_vowel:
            self._shown = max(0, self._length - RATE // 4) // modulation.HOP
        self.seems_vowel = last.is_vowel
        self.seemed_vowel = any(span.is_vowel for span in spans[ended:])
        self._onset = (last.first - (spans[ended].first if ended else 0)) * HOP
        self.seems_a = last.label == 0 and self._onset < _LEAD_IN_FRAMES * HOP
        return segments

    def close(self) -> list[Segment]:
        spans = self._label()
        return self._cut(spans, len(spans))

    def keeps_its_pitch(self) -> bool:
        """Whether the last moment has the pitch that the sound had just before its break."""
        if self._length < -_BEFORE_BREAK.start - TICK:
            return False
        tracks = (pitch.glance(self.samples[part], 5) for part in (_BEFORE_BREAK, _LAST_MOMENT))
        before, now = (median(np.nan_to_num(track.f0)) for track in tracks)
        return abs(now - before) < 0.1 * before

    def advance(self) -> None:
        """Analyse the vowel so far, so that little is left to do when it ends."""
        self._analyser.advance(self.samples)

    def mark_live(self) -> None:
        """Every frame that is whole by now belongs to a vowel, and is to be shown."""
        self._due = (self._length - modulation.FRAME) // modulation.HOP + 1

    def live_frames(self, fewest: int) -> list[LiveFrame]:
        """Those marked and not yet shown, if there are that many. Take all before the next look."""
        due = range(self._shown, self._due)
        if len(due) < fewest:
            return []
        self._shown = due.stop
        if not self._live_bandwidth_hz:
            self._live_bandwidth_hz = self._analyser.bandwidth_hz(0, self._labelled)
        return live_frames(self.samples, self.start_s, due, self._analyser, self._live_bandwidth_hz)

    @property
    def _labelled(self) -> int:
        return (len(self.labels) + 1) * HOP

    def _label(self) -> list[Span]:
        spectra = self._analyser.spectra
        spectra.advance(self.samples, final=True)
        self.labels.extend(spectra.within(len(self.labels) * HOP, self._length)[1])
        return self.labels.spans()

    def _cut(self, spans: list[Span], count: int) -> list[Segment]:
        if not count:
            return []
        tape = Tape(self.samples, self.start_s, self._analyser, self.labels, self._clips)
        return self._cutter.cut(tape, spans, count)

    def _drop(self, frames: int) -> None:
        """Segments keep the old samples and their analysis, and the sound goes on with new ones."""
        rest = self.samples[frames * HOP :]
        self._buffer, self._length = with_room(rest, len(rest) + 4 * RATE), len(rest)
        self.start_s += frames * HOP / RATE
        self._analyser = VoiceAnalyser(self._analyser.source_rate)
        self._shown = max(0, self._shown - frames * HOP // modulation.HOP)
        self._live_bandwidth_hz = 0.0
        self.labels.drop(frames)
