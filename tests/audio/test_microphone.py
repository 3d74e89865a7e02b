"""Real PortAudio, with real faults."""

import itertools
import logging
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pyaudio
import pytest

from tests.support.broker import wait_until
from tests.support.microphone import RATE, FileMicrophone, PulseMicrophone, capture_processes
from vowelwatch.audio import alsa_buffer
from vowelwatch.audio import microphone as microphone_module
from vowelwatch.audio.microphone import Microphone

PATIENCE_S = 60


def noise(seconds, seed=0):
    return np.random.default_rng(seed).integers(1, 9000, round(seconds * RATE)) / 32768


def steady(value):
    return np.full(5 * RATE, value)


def read_until(microphone, condition, **options):
    """The blocks read until `condition(block)` holds. The block is None while none comes."""
    deadline, blocks = time.monotonic() + PATIENCE_S, []
    while True:
        block = microphone.read(0.1, **options)
        blocks += [block] if block else []
        if condition(block):
            return blocks
        assert time.monotonic() < deadline, microphone.status


def await_state(microphone, *states, **options):
    return read_until(microphone, lambda _: microphone.status.state in states, **options)


def next_block(microphone):
    return read_until(microphone, bool)[0]


def record(microphone, seconds, **options):
    blocks = []
    while sum(block.duration_s for block in blocks) < seconds:
        blocks.append(microphone.read(PATIENCE_S, **options))
    assert not any(block.after_gap for block in blocks)
    return np.concatenate([block.samples for block in blocks])[: round(seconds * RATE)]


def gather_until_paused(microphone):
    """Return once gathering has been seen to pause the capture process."""
    (process,) = capture_processes()

    def gather():
        while not microphone.wanted_now.is_set():
            microphone.read(PATIENCE_S, gather_s=0.5)

    reader = threading.Thread(target=gather)
    reader.start()
    try:
        wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
    finally:
        microphone.wanted_now.set()
        reader.join()
        microphone.wanted_now.clear()


def crash_capture():
    (process,) = capture_processes()
    process.kill()


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(microphone_module, "RETRY_S", 0.3)


@pytest.fixture
def alsa(tmp_path, monkeypatch):
    inputs = FileMicrophone(tmp_path)
    monkeypatch.setenv("ALSA_CONFIG_PATH", inputs.env["ALSA_CONFIG_PATH"])
    return inputs


@pytest.fixture
def pulse(monkeypatch):
    with PulseMicrophone() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.mark.parametrize("gather_s", [0, 0.4])
def test_a_slow_reader_gets_every_sample_across_digital_silence(alsa, gather_s):
    played = np.concatenate([noise(15), np.zeros(20 * RATE), noise(5, seed=1)])
    alsa.plug(played)
    with Microphone() as microphone:
        start = next_block(microphone).samples
        time.sleep(microphone_module.FROZEN_S + 0.5)
        rest = record(microphone, 40, gather_s=gather_s)
    np.testing.assert_array_equal(np.concatenate([start, rest])[: len(played)], played)
    assert (microphone.status.rate, microphone.status.dropped) == (RATE, 0)


def test_no_change_of_pace_loses_or_repeats_a_sample(pulse):
    played, blocks = noise(8), []
    paces = itertools.cycle([1.0, 0, 0, 0.3, 2.5, 0, 0.01, 1.0])
    with Microphone() as microphone:
        gather_until_paused(microphone)
        player = pulse.play(played)
        while player.poll() is None:
            blocks.append(microphone.read(PATIENCE_S, gather_s=next(paces)).samples)
        heard = np.concatenate([*blocks, record(microphone, 1)])
    np.testing.assert_array_equal(np.trim_zeros(heard), played)
    assert microphone.status.dropped == 0


def test_a_request_ends_the_gathering(pulse):
    with Microphone() as microphone:
        record(microphone, 1)
        threading.Timer(0.5, microphone.wanted_now.set).start()
        blocks = [microphone.read(PATIENCE_S, gather_s=PATIENCE_S) for _ in range(5)]
    assert sum(block.duration_s for block in blocks) < PATIENCE_S / 2


def test_the_buffer_holds_many_short_periods(alsa):
    alsa.plug(noise(1))
    portaudio = pyaudio.PyAudio()
    alsa_buffer.lengthen(portaudio, portaudio.get_device_info_by_index(0), 0.04)
    form = {"input": True, "input_device_index": 0, "frames_per_buffer": round(0.04 * RATE)}
    latency_s = portaudio.open(RATE, 1, pyaudio.paInt16, **form).get_input_latency()
    portaudio.terminate()
    # PortAudio reports the buffer less one period.
    assert latency_s == pytest.approx((alsa_buffer.PERIODS - 1) * 0.04)


def test_absent_at_start_is_logged_once_and_heard_when_it_comes(alsa, caplog):
    caplog.set_level(logging.INFO)
    alsa.plug(steady(0.5), "other")
    with Microphone("usb mic") as microphone:
        assert not microphone.wait_until_open()
        assert microphone.status.reason.code == "microphone_absent"
        assert "other" in microphone.status.reason.message
        assert microphone.read(1.5) is None
        alsa.plug(steady(0.25), "Acme USB Mic")
        block = next_block(microphone)
    assert block.samples[0] == 0.25 and not block.after_gap
    assert [each.levelname for each in caplog.records] == ["WARNING", "INFO"]


def test_a_name_that_fits_two_inputs_opens_neither(alsa):
    alsa.plug(steady(0.5), "left mic")
    alsa.plug(steady(0.5), "right mic")
    with Microphone("mic") as microphone:
        assert not microphone.wait_until_open()
    assert microphone.status.state == "ambiguous"


def test_it_waits_for_its_own_card_and_finds_it_renumbered(alsa):
    alsa.plug(steady(0.25), "Acme", card=1)
    with Microphone() as microphone:
        assert microphone.wait_until_open()
        alsa.unplug("Acme")
        alsa.plug(steady(0.5), "Acme Pro", card=1)
        crash_capture()
        await_state(microphone, "absent")
        alsa.plug(steady(0.125), "Acme", card=2)
        block = next_block(microphone)
    assert block.samples[0] == 0.125 and block.after_gap
    assert microphone.status.name == "Acme"


def test_a_card_stuck_at_zero_is_reported_and_opened_again(alsa):
    alsa.plug(np.zeros(RATE), card=1)
    with Microphone() as microphone:
        await_state(microphone, "silent")
        alsa.plug(steady(0.25), card=1)
        assert await_state(microphone, "listening")[-1].samples[0] == 0.25


def test_sound_after_reported_zeros_arrives_whole(pulse):
    played = noise(1)
    with Microphone() as microphone:
        await_state(microphone, "silent")
        pulse.play(played)
        first = await_state(microphone, "listening")[-1]
        heard = np.concatenate([first.samples, record(microphone, 3)])
    np.testing.assert_array_equal(heard[heard != 0], played)


def test_unplugged_is_reported_and_the_gap_is_marked(pulse):
    with Microphone() as microphone:
        next_block(microphone)
        pulse.unplug()
        await_state(microphone, "failed")
        pulse.plug()
        assert next_block(microphone).after_gap
        assert not next_block(microphone).after_gap
    assert microphone.status.dropped == 1


@pytest.mark.parametrize("gather_s", [0, 1])
def test_frozen_is_killed_and_resumes(pulse, gather_s):
    with Microphone() as microphone:
        gather_until_paused(microphone)
        (hung,) = capture_processes()
        pulse.freeze()
        await_state(microphone, "frozen", gather_s=gather_s)
        assert not hung.is_running()
        pulse.thaw()
        assert next_block(microphone).after_gap


@pytest.mark.parametrize("gather_s", [0, 1])
def test_a_sound_server_cannot_swap_in_another_microphone(pulse, caplog, gather_s):
    pulse.plug("spare")
    with Microphone() as microphone:
        gather_until_paused(microphone)
        pulse.unplug()
        await_state(microphone, "failed", gather_s=gather_s)
        pulse.plug()
        assert next_block(microphone).after_gap
    assert "put spare.monitor in its place" in caplog.text


def test_a_fault_that_comes_and_goes_does_not_flood_the_log(alsa, caplog):
    caplog.set_level(logging.INFO)
    alsa.plug(np.tile(np.concatenate([np.zeros(4 * RATE), noise(0.2)]), 10))
    with Microphone() as microphone:
        record(microphone, 42)
    assert [each.levelname for each in caplog.records] == ["INFO", "WARNING", "INFO"]


def test_an_overflow_marks_the_gap_and_capture_goes_on(alsa, tmp_path, monkeypatch):
    # Only a sound card overflows, so the error is put into the third read of a real stream.
    (tmp_path / "sitecustomize.py").write_text(
        "import itertools, pyaudio\n"
        "real, calls = pyaudio.PyAudio.Stream.read, itertools.count()\n"
        "def read(stream, frames):\n"
        "    if next(calls) == 2: raise OSError(pyaudio.paInputOverflowed, 'Input overflowed')\n"
        "    return real(stream, frames)\n"
        "pyaudio.PyAudio.Stream.read = read\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    alsa.plug(noise(20))
    with Microphone() as microphone:
        gaps = [next_block(microphone).after_gap for _ in range(4)]
    assert gaps == [False, True, False, False]
    assert (microphone.status.state, microphone.status.dropped) == ("listening", 1)


def test_missing_pyaudio_names_the_extra(tmp_path, monkeypatch):
    (tmp_path / "pyaudio.py").write_text("raise ImportError('No module named pyaudio')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Microphone() as microphone:
        assert not microphone.wait_until_open()
    assert "`mic` extra" in microphone.status.reason.message


@pytest.mark.parametrize("paused", [False, True])
def test_hung_or_paused_capture_is_small_and_dies_with_its_parent(pulse, paused):
    script = (
        "from vowelwatch.audio.microphone import Microphone\n"
        "microphone = Microphone()\n"
        "while not microphone.read(1): pass\n"
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        parent.stdout.readline()
        (capture,) = capture_processes(parent.pid)
        assert not any("numpy" in each.path for each in capture.memory_maps())
        pulse.freeze()
        if paused:
            capture.suspend()
            wait_until(lambda: capture.status() == psutil.STATUS_STOPPED)
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + PATIENCE_S
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
