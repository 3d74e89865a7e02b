import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real voices, rooms and sounds."""
    folder = os.environ.get("VOWELWATCH_CORPORA")
    if not folder:
        pytest.skip("VOWELWATCH_CORPORA is not set")
    return Path(folder).resolve()


@pytest.fixture
def analyze_command(capsysbinary):
    """Runs `vowelwatch analyze WORDS` in this process, and returns its results."""
    # NumPy must not load before its threads are limited, above.
    from vowelwatch.cli.main import main

    def run(*words):
        main(["analyze", "--json", "--jobs", "1", *map(str, words)])
        return [json.loads(line) for line in capsysbinary.readouterr().out.splitlines()]

    return run
