"""Which source PulseAudio feeds this process from.

When a microphone goes, the server moves its streams to another and tells ALSA nothing.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from typing import Any, NamedTuple

_STAND_IN = "auto_null.monitor"
"""What the server offers while it has no sound card."""
_PULSE_PLUGIN = "ALSA plug-in ["
"""How the name of a client begins when it is ALSA's pulse plugin, and not PipeWire's."""


class Source(NamedTuple):
    name: str | None
    queues: bool
    """The server keeps the audio while this process is paused."""


def sources() -> Iterator[Source]:
    """The source now, and again whenever a stream changes. Nothing, if there is no server."""
    if not shutil.which("pactl"):
        return
    english = os.environ | {"LC_ALL": "C"}
    with subprocess.Popen(["pactl", "subscribe"], stdout=subprocess.PIPE, env=english) as events:
        assert events.stdout
        yield from _own_sources()
        for event in events.stdout:
            if b"source-output" in event:
                yield from _own_sources()


def _own_sources() -> Iterator[Source]:
    # A pause now would put off the answer.
    yield Source(None, queues=False)
    streams = _listing("source-outputs")
    names = {each["index"]: each["name"] for each in _listing("sources")}
    for stream in streams:
        client, name = stream["properties"], names.get(stream["source"])
        if client.get("application.process.id") == str(os.getpid()):
            queues = client.get("application.name", "").startswith(_PULSE_PLUGIN)
            yield Source(None if name == _STAND_IN else name, queues)


def _listing(kind: str) -> list[Any]:
    done = subprocess.run(["pactl", "--format=json", "list", kind], capture_output=True)
    return json.loads(done.stdout or "[]")
