"""The agent: a long stream, a quiet room, and the wait for a result."""

import math
import os
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager
from statistics import median

import numpy as np
import psutil

from tests.benchmarks.speed.commands import replay
from tests.benchmarks.speed.voices import write_stream
from tests.support import microphone as pulse
from tests.support.agent import TOPIC, RunningAgent
from tests.support.broker import Broker, Subscriber
from tests.support.voices import room_tone, with_pauses

QUIET_S = 30
SPOKEN = 12


def hour(voices, folder):
    """`run --input`, with a 4 s vowel each half minute"""
    start_s = replay(write_stream(folder / "stream.wav", [], pause_s=1)).cpu_s
    for minutes in (6, 60):
        run = replay(write_stream(folder / "stream.wav", voices.vowels(2 * minutes, 4), pause_s=26))
        cpu_s = run.cpu_s - start_s
        yield (
            f"{minutes:2} min: {cpu_s:.1f} s of CPU ({cpu_s / (60 * minutes):.2%} of a core), "
            f"{run.peak_mb:.0f} MB, {run.decided} decisions from {2 * minutes} vowels"
        )


def microphone(voices, folder):
    """`run` in real time, through PortAudio and PulseAudio"""
    with pulse.PulseMicrophone() as source, _agent(folder / "alone", source) as agent:
        yield _idle("quiet room", source, agent, room_tone(QUIET_S + 3, pulse.RATE))
        yield _idle("digital silence", source, agent, np.zeros(pulse.RATE))
        yield _idle("pink noise at -50 dBFS", source, agent, _pink_noise(QUIET_S + 3, -50))
        yield _latency("unasked", source, agent, voices)
    flags = ["--http", "127.0.0.1:0", "--listen", "always"]
    with (
        Broker(folder) as broker,
        Subscriber(broker, f"{TOPIC}/result") as client,
        pulse.PulseMicrophone() as source,
        _agent(folder / "connected", source, *flags, broker=broker) as agent,
    ):

        def ask():
            client.publish(f"{TOPIC}/request/start", {"request_id": str(uuid.uuid4())})

        quiet = room_tone(QUIET_S + 3, pulse.RATE)
        yield _idle("quiet room, with a broker and the page", source, agent, quiet)
        yield _latency("guided", source, agent, voices, ask)


@contextmanager
def _agent(folder, source, *flags, **options):
    with RunningAgent(
        folder, "--microphone", pulse.NAME, *flags, env=source.env, **options
    ) as agent:
        source.wait_until_recorded()
        yield agent


def _pink_noise(seconds, level_db):
    spectrum = np.fft.rfft(room_tone(seconds, pulse.RATE))
    hertz = np.arange(len(spectrum)) / seconds
    noise = np.fft.irfft(spectrum * (hertz >= 20) / np.sqrt(hertz + 1))
    return noise / noise.std() * 10 ** (level_db / 20)


def _idle(title, source, agent, room):
    player = source.play(room)
    time.sleep(3)
    main = psutil.Process(agent.process.pid)
    processes = [main, *main.children(recursive=True)]
    before = [_cpu_s(process) for process in processes]
    time.sleep(QUIET_S)
    shares = (np.array([_cpu_s(process) for process in processes]) - before) / QUIET_S
    player.wait()
    memory_mb = sum(each.memory_info().rss for each in [main, *main.children()]) / 2**20
    return (
        f"{title}: {shares.sum():.2%} of a core (agent {shares[0]:.2%}, "
        f"capture {shares[1:].sum():.2%}), {memory_mb:.0f} MB"
    )


def _cpu_s(process):
    """From the process's CPU clock, as the counters in /proc move in steps of 10 ms."""
    return time.clock_gettime((~process.pid << 3) | 2)


def _latency(title, source, agent, voices, ask=lambda: None):
    waits = []
    with _Ear(source) as ear:
        for samples in voices.vowels(SPOKEN, 3, pulse.RATE):
            count = len(agent.results)
            ask()
            player = source.play(with_pauses(samples, rate=pulse.RATE, pause_s=1.2))
            while len(agent.results) == count and player.poll() is None:
                time.sleep(0.005)
            if len(agent.results) > count:
                waits.append(time.monotonic() - ear.last_sound)
            player.wait()
    spread = f"median {median(waits):.2f} s, longest {max(waits):.2f} s" if waits else "none"
    return f"{title} vowel's end to printed result: {spread} ({len(waits)} of {SPOKEN} vowels)"


class _Ear:
    """Records the same microphone, to learn when a sound really ended there.

    It asks for long fragments, since short ones would hurry the server for the agent too, and
    dates each sample by its place in the stream.
    """

    def __init__(self, source):
        form = ["--format=s16le", f"--rate={pulse.RATE}", "--channels=1", "--latency-msec=200"]
        self._recorder = subprocess.Popen(
            ["parec", "-d", "mic.monitor", *form],
            stdout=subprocess.PIPE,
            env=os.environ | source.env,
        )
        self._began, self._sound_ended_s = math.inf, 0.0
        threading.Thread(target=self._listen).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._recorder.kill()
        self._recorder.wait()

    @property
    def last_sound(self):
        return self._began + self._sound_ended_s

    def _listen(self):
        count = 0
        while data := self._recorder.stdout.read1():
            samples = np.frombuffer(data, "<i2")
            if len(loud := np.flatnonzero(samples > 300)):
                self._sound_ended_s = (count + loud[-1]) / pulse.RATE
            count += len(samples)
            # No sample comes before its time, so the promptest fragment sets the clock.
            self._began = min(self._began, time.monotonic() - count / pulse.RATE)
