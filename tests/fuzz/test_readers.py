import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_damaged_files_work_or_get_a_clear_error():
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), "--rounds", "25"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.stdout == "0 faults in 425 files\n", result.stderr
