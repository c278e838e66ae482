import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if item.get_closest_marker("data") and "SCENEBRUSH_TEST_DATA" not in os.environ:
        pytest.skip("SCENEBRUSH_TEST_DATA does not name a folder of real data")


@pytest.fixture
def data():
    """The folder of real data, for tests marked `data`."""
    return Path(os.environ["SCENEBRUSH_TEST_DATA"])
