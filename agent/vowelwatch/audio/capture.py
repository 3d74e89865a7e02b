"""The capture process: PortAudio can hang for good, so it runs where it can be killed.

It writes messages to standard output. A byte on standard input asks for the audio so far, so the
agent sets the pace. It ends when that input closes. It imports little but PyAudio, to stay small.
"""

import ctypes
import json
import os
import signal
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from vowelwatch.audio import alsa_buffer, devices

HEADER = struct.Struct("<cI")
"""A message's kind, and the length of what follows."""
AUDIO, GAP, INPUTS, OPENED, SOURCE, FAULT = b"A", b"G", b"I", b"O", b"S", b"F"

PERIOD_S = 0.03
"""How often the input has new samples. Longer delays the result; shorter wakes a sound server."""
_LOOKS_A_PERIOD = 4
_LONGEST_HELD_S = 1.5
_PR_SET_PDEATHSIG = 1
_RESET_AFTER_ZEROS_S = 7.0
_PORTAUDIO_FAVOURITE_RATE = 44_100
_USUAL_RATE = 48_000


class Fault(Exception):
    """Its arguments are the fault's name and a detail."""


class Parent:
    """The pipes to the agent. A write waits while one is full, so nothing is dropped here."""

    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(1), "wb")
        # Sound libraries print, which would garble the messages.
        os.dup2(2, 1)
        self.asked = threading.Event()
        if sys.platform == "linux":
            # An agent that dies while it has this process paused must not leave it so.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGCONT))
        threading.Thread(target=self._follow, daemon=True).start()

    def send(self, kind: bytes, body: bytes | bytearray = b"") -> None:
        self._pipe.write(HEADER.pack(kind, len(body)) + body)
        self._pipe.flush()

    def tell(self, kind: bytes, value: object) -> None:
        self.send(kind, json.dumps(value).encode())

    def _follow(self) -> None:
        while os.read(0, 64):
            self.asked.set()
        os.killpg(os.getpid(), signal.SIGKILL)


def main(wanted: str | None, exact: bool) -> None:
    if sys.platform == "linux":
        # Its threads only wake each other, which costs more across cores. The service forbids this,
        # and has no sound server's thread to wake.
        with suppress(PermissionError):
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    parent = Parent()
    try:
        _capture(parent, wanted, exact)
    except Fault as fault:
        parent.tell(FAULT, fault.args)
    except ImportError as error:
        parent.tell(FAULT, ("unsupported", str(error)))
    except OSError as error:
        parent.tell(FAULT, ("failed", str(error)))


def _capture(parent: Parent, wanted: str | None, exact: bool) -> None:
    import pyaudio

    portaudio = pyaudio.PyAudio()
    every = map(portaudio.get_device_info_by_index, range(portaudio.get_device_count()))
    inputs = {each["name"]: each for each in every if each["maxInputChannels"]}
    parent.tell(INPUTS, devices.listed(list(inputs)))
    name = _choose(portaudio, list(inputs), wanted, exact)
    form = {"input_device_index": inputs[name]["index"], "format": pyaudio.paInt16, "channels": 1}
    rate = _own_rate(portaudio, inputs[name], pyaudio.paInt16)
    frames = round(PERIOD_S * rate)
    alsa_buffer.lengthen(portaudio, inputs[name], frames / rate)
    open_stream = partial(portaudio.open, rate=rate, input=True, frames_per_buffer=frames, **form)
    stream = open_stream()
    parent.tell(OPENED, (devices.lasting_name(name, list(inputs), wanted), rate))
    if not devices.is_hardware(name):
        threading.Thread(target=_report_sources, args=(parent,), daemon=True).start()
    while True:
        try:
            _relay(stream, rate, parent, reset_on_zeros=devices.is_hardware(name))
        except OSError as error:
            if error.errno != pyaudio.paInputOverflowed:
                raise
            # PyAudio closes a stream that overflowed, so it is opened again.
            parent.send(GAP)
        stream.close()
        stream = open_stream()


def _report_sources(parent: Parent) -> None:
    from vowelwatch.audio import sound_server

    for source in sound_server.sources():
        parent.tell(SOURCE, source)


def _choose(portaudio: Any, names: list[str], wanted: str | None, exact: bool) -> str:
    if wanted:
        found = (devices.same_name if exact else devices.matching)(wanted, names)
    else:
        found = devices.preferred(names, _system_default(portaudio))
    if len(found) != 1:
        choices = ", ".join(devices.listed(found or names))
        raise Fault("ambiguous" if found else "absent", choices or "none")
    return found[0]


def _system_default(portaudio: Any) -> str | None:
    try:
        return portaudio.get_default_input_device_info()["name"]
    except OSError:
        return None


def _own_rate(portaudio: Any, device: dict[str, Any], sample_format: int) -> int:
    """PortAudio names 44.1 kHz whenever that is accepted, though most such inputs run at 48."""
    rate = round(device["defaultSampleRate"])
    if rate != _PORTAUDIO_FAVOURITE_RATE:
        return rate
    try:
        portaudio.is_format_supported(_USUAL_RATE, device["index"], 1, sample_format)
    except ValueError:
        return rate
    return _USUAL_RATE


def _relay(stream: Any, rate: int, parent: Parent, *, reset_on_zeros: bool) -> None:
    """Pass audio on when asked, returning when the stream should be opened afresh.

    A sound card can stick at zero until then. Behind a sound server zeros are usual, and opening
    again would mend nothing.
    """
    held = bytearray()
    zeros_s = 0.0
    try:
        for samples in _readings(stream, rate, parent.asked):
            held += samples
            if parent.asked.is_set() or len(held) / 2 / rate >= _LONGEST_HELD_S:
                parent.asked.clear()
                parent.send(AUDIO, held)
                held.clear()
            zeros_s = zeros_s + len(samples) / 2 / rate if samples == bytes(len(samples)) else 0.0
            if reset_on_zeros and zeros_s >= _RESET_AFTER_ZEROS_S:
                return
    finally:
        if held:
            parent.send(AUDIO, held)


def _readings(stream: Any, rate: int, asked: threading.Event) -> Iterator[bytes]:
    """All that the input has, whenever it is asked for or the buffer is half full."""
    half_buffer_s = stream.get_input_latency() / 2
    read_at = time.monotonic()
    while True:
        # A blocking read sleeps through a sound server's fragment that is one sample short.
        for _ in range(2 * _LOOKS_A_PERIOD):
            if stream.get_read_available():
                break
            time.sleep(PERIOD_S / _LOOKS_A_PERIOD)
        # After a pause, what is due may still be on its way from the server.
        due_s = min(time.monotonic() - read_at - 2 * PERIOD_S, _LONGEST_HELD_S)
        samples = stream.read(max(round(due_s * rate), 1))
        read_at, more = time.monotonic(), max(stream.get_read_available(), 0)
        yield samples + stream.read(more)
        if more < half_buffer_s * rate:
            asked.wait(half_buffer_s)


if __name__ == "__main__":
    try:
        main(*json.loads(sys.argv[1]))
    finally:
        # A tidy exit would close the stream, which can hang.
        os.killpg(os.getpid(), signal.SIGKILL)
