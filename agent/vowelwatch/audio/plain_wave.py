"""A whole WAV file of plain samples needs no decoder, which spares the 20 MB that FFmpeg takes."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from vowelwatch.audio.chunks import Chunk, check_limits, to_float
from vowelwatch.audio.containers import read_at, riff_chunks
from vowelwatch.audio.errors import cut_off

_FORMAT = struct.Struct("<HHIIHH")
"""Coding, channels, rate, bytes a second, bytes a frame, bits a sample."""
_EXTENSIBLE, _REAL_CODING = 0xFFFE, slice(24, 28)
_COOL_EDIT_FLOATS = b"\x20\0\2\0\1\0"
"""Cool Edit and Audition call their floats 32-bit integers, and end the format with this."""
_SAMPLE_TYPES = {(1, 16): "<i2", (1, 24): "<i4", (1, 32): "<i4", (3, 32): "<f4"}
"""By coding and bits."""
_CHUNK_SAMPLES = 1 << 16
_TAG_BYTES = 4096
"""The most that may lie after the samples."""


class PlainWave(NamedTuple):
    file: BinaryIO
    start: int
    frames: int
    channels: int
    rate: int
    width: int
    """Bytes a sample."""
    sample_type: str

    def chunks(self) -> Iterator[Chunk]:
        check_limits(self.rate, self.channels)
        self.file.seek(self.start)
        step = _CHUNK_SAMPLES // self.channels
        for first in range(0, self.frames, step):
            size = min(step, self.frames - first) * self.channels * self.width
            if len(data := self.file.read(size)) < size:
                raise cut_off()
            raw = _widened(data) if self.width == 3 else np.frombuffer(data, self.sample_type)
            yield Chunk(to_float(raw).reshape(-1, self.channels).T, self.rate)


def plain_wave(file: BinaryIO) -> PlainWave | None:
    """None for any other file, and for one whose header does not account for its length."""
    head, form = read_at(file, 0, 12), b""
    for name, start, size in riff_chunks(file, 0) if head[:4] + head[8:] == b"RIFFWAVE" else ():
        if name == b"fmt ":
            form = read_at(file, start, min(size, _REAL_CODING.stop))
        elif name == b"data":
            after = file.seek(0, io.SEEK_END) - start - size
            is_whole = len(form) >= _FORMAT.size and 0 <= after <= _TAG_BYTES
            return _described(file, form, start, size) if is_whole else None
    return None


def _described(file: BinaryIO, form: bytes, start: int, size: int) -> PlainWave | None:
    coding, channels, rate, _, frame_bytes, bits = _FORMAT.unpack_from(form)
    if form.endswith(_COOL_EDIT_FLOATS):
        return None
    if coding == _EXTENSIBLE:
        coding = int.from_bytes(form[_REAL_CODING], "little")
    sample_type, width = _SAMPLE_TYPES.get((coding, bits)), bits // 8
    if not (sample_type and rate and 0 < frame_bytes == channels * width <= size):
        return None
    return PlainWave(file, start, size // frame_bytes, channels, rate, width, sample_type)


def _widened(data: bytes) -> np.ndarray:
    """24-bit samples as 32-bit ones: each is read with the byte before it, which is cleared."""
    return np.ndarray(len(data) // 3, "<i4", b"\0" + data, strides=(3,)) & ~0xFF
