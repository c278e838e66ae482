"""A short run of the random user of `benchmarks/window_random.py`."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks/window_random.py"


def test_random_actions_raise_nothing_and_lose_nothing():
    run = subprocess.run([sys.executable, SCRIPT, "--steps", "200"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    steps, _, failed, compared = run.stdout.splitlines()[-1].split("|")[1:5]
    assert int(steps) == 200 and int(failed) == 0 and int(compared) > 0
