"""Costly measures on frames that overlap by half or more, each frame analysed at most once."""

from collections.abc import Callable, Sequence

import numpy as np

from vowelwatch.block import Samples
from vowelwatch.measures.frames import RATE, frames_of

_LONG_S = 1.8
"""From this length, every second frame gives the same mean and still covers the whole vowel."""


class OverlappingFrames:
    """`analyse` gives a row for each frame. Each method takes the sound so far, at RATE."""

    def __init__(
        self, analyse: Callable[[Samples], np.ndarray], *, span: int, hop: int, batch: int
    ) -> None:
        self._analyse, self._span, self._hop, self._batch = analyse, span, hop, batch
        self._rows: dict[int, np.ndarray] = {}
        self._due = 0

    def rows(self, samples: Samples, indices: Sequence[int]) -> np.ndarray:
        frames = frames_of(samples, self._span, self._hop)
        missing = [index for index in indices if index not in self._rows]
        for first in range(0, len(missing), self._batch):
            batch = missing[first : first + self._batch]
            self._rows.update(zip(batch, self._analyse(frames[batch]), strict=True))
        return np.array([self._rows[index] for index in indices])

    def advance(self, samples: Samples) -> None:
        """Analyse, in whole batches, the new frames that a vowel of any length needs."""
        ready = range(self._due, (len(samples) - self._span) // self._hop + 1, 2)
        if count := len(ready) // self._batch * self._batch:
            self.rows(samples, ready[:count])
            self._due += 2 * count

    def within(self, samples: Samples, start: int, end: int) -> np.ndarray:
        """The rows of the frames between two sample positions."""
        indices = range(-(-start // self._hop), (end - self._span) // self._hop + 1)
        if len(indices) * self._hop >= _LONG_S * RATE:
            indices = indices[indices[0] % 2 :: 2]
        return self.rows(samples, indices)
