"""What a file's own framing says about its length. FFmpeg plays a cut-off file without a word."""

import io
import struct
from typing import BinaryIO

from vowelwatch.audio.errors import cut_off

_SIZE_FORMATS = {b"RIFF": "<I", b"RIFX": ">I", b"FORM": ">I"}
_SAMPLE_CHUNKS = {b"data", b"SSND", b"SDA_", b"SD_A", b"SDAB"}
_MAX_CHUNKS = 1000
# A program that writes to a pipe cannot go back to fill in the size, and claims 2 or 4 GB.
_PLACEHOLDER_SIZE = 0x7F00_0000
# Some programs count the header among the samples.
_MISCOUNTED_BYTES = 64
_RF64_SIZE_AT = 20
_ID3_HEADER = 10
_ID3_HAS_FOOTER = 0x10
_OGG_HEADER = 27
_OGG_LONGEST_PAGE = _OGG_HEADER + 255 + 255 * 255


class Window:
    """Some of a file's bytes without its name, so that content alone decides the format."""

    def __init__(self, file: BinaryIO, start: int, length: int) -> None:
        self._file, self._start, self.length = file, start, length
        file.seek(start)

    def tell(self) -> int:
        return self._file.tell() - self._start

    def read(self, count: int) -> bytes:
        return self._file.read(max(0, min(count, self.length - self.tell())))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self.tell(), self.length)[whence]
        if not 0 <= target <= self.length:
            return -1
        return self._file.seek(self._start + target) - self._start


def starts_like_audio(file: BinaryIO) -> bool:
    head = _read_at(file, 0, 12)
    return (
        head.startswith((b"fLaC", b"OggS", b"ID3", b"\x1aE\xdf\xa3", b"FORMDS16"))
        or head[8:] in (b"WAVE", b"AIFF", b"AIFC")
        or (head[4:8] == b"ftyp" and head[8:] not in (b"heic", b"avif"))
    )


def audio_window(file: BinaryIO) -> Window:
    """What to hand the decoder. Raises AudioError if the framing promises more."""
    start, end = _end_of_id3_tags(file), file.seek(0, io.SEEK_END)
    if start and start >= end:
        raise cut_off()
    return Window(file, start, _complete_length(Window(file, start, end - start)))


def _end_of_id3_tags(file: BinaryIO) -> int:
    """Behind a large tag, as with cover art, FFmpeg stops looking and takes anything for MP3."""
    position = 0
    for _ in range(_MAX_CHUNKS):
        header = _read_at(file, position, _ID3_HEADER)
        if len(header) < _ID3_HEADER or header[:3] != b"ID3" or not header[6:].isascii():
            break
        size = sum(byte << shift for byte, shift in zip(header[6:], (21, 14, 7, 0), strict=True))
        position += size + _ID3_HEADER * (2 if header[5] & _ID3_HAS_FOOTER else 1)
    return position


def _complete_length(file: Window) -> int:
    head = _read_at(file, 0, 8)
    if head == b"FORMDS16":
        # In Kay's NSP a second channel may follow, which FFmpeg would play after the first.
        return _end_of_samples(file, "<I")
    if head[:4] in _SIZE_FORMATS:
        _end_of_samples(file, _SIZE_FORMATS[head[:4]])
    elif head[:4] == b"RF64":
        if int.from_bytes(_read_at(file, _RF64_SIZE_AT, 8), "little") + 8 > file.length:
            raise cut_off()
    elif (head[4:] == b"ftyp" and _ends_inside_mp4_box(file)) or (
        head[:4] == b"OggS" and _ends_inside_ogg_page(file)
    ):
        raise cut_off()
    return file.length


def _end_of_samples(file: Window, size_format: str) -> int:
    position = 12
    for _ in range(_MAX_CHUNKS):
        header = _read_at(file, position, 8)
        if len(header) < 8:
            break
        (size,) = struct.unpack(size_format, header[4:])
        position += 8 + size
        if header[:4] in _SAMPLE_CHUNKS:
            if position > file.length + _MISCOUNTED_BYTES and size < _PLACEHOLDER_SIZE:
                raise cut_off()
            return min(position, file.length)
        position += size % 2
    return file.length


def _ends_inside_mp4_box(file: Window) -> bool:
    position = 0
    for _ in range(_MAX_CHUNKS):
        header = _read_at(file, position, 8)
        size = int.from_bytes(header[:4])
        # Sizes below 8 mean "to the end" or "over 4 GB"; the decoded length is checked anyway.
        if size < 8:
            break
        position += size
        if position > file.length:
            return header[4:] in (b"moov", b"moof", b"mdat")
    return False


def _ends_inside_ogg_page(file: Window) -> bool:
    tail = _read_at(file, max(0, file.length - _OGG_LONGEST_PAGE), _OGG_LONGEST_PAGE)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < _OGG_HEADER:
        return True
    body = _OGG_HEADER + page[_OGG_HEADER - 1]
    return len(page) < body + sum(page[_OGG_HEADER:body])


def _read_at(file: BinaryIO | Window, position: int, count: int) -> bytes:
    return file.read(count) if file.seek(position) == position else b""
