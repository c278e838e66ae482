import os
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from hypothesis import settings

import scenebrush
from scenebrush_labeler.cli import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if item.get_closest_marker("data") and "SCENEBRUSH_TEST_DATA" not in os.environ:
        pytest.skip("SCENEBRUSH_TEST_DATA does not name a folder of real data")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCENEBRUSH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs `scenebrush` in an empty folder. Returns its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def data():
    """The folder of real data, for tests marked `data`."""
    return Path(os.environ["SCENEBRUSH_TEST_DATA"])


@pytest.fixture(scope="session")
def scene():
    def draw(seed, shape=(96, 128)):
        """A photo and its mask: sky (0) over rough grass (1), and a red ball (2) somewhere."""
        rng = np.random.default_rng(seed)
        y, x = np.indices(shape)
        mask = (y > shape[0] * rng.uniform(0.35, 0.65)).astype(np.uint8)
        centre = rng.uniform(0.25, 0.75, 2) * shape
        mask[np.hypot(y - centre[0], x - centre[1]) < min(shape) / 6] = 2
        colours = np.array([(110, 160, 230), (60, 140, 50), (200, 50, 40)]) + rng.normal(0, 6, (3, 3))
        noise = rng.normal(0, 1, (*shape, 1)) * np.array([1.5, 9, 3])[mask, None]
        return (colours[mask] + noise).clip(0, 255).astype(np.uint8), mask

    return draw


@pytest.fixture(scope="session")
def write_scenes(scene):
    def write(folder, count=4, names=("sky", "grass", "ball"), repaint=lambda mask: mask):
        (folder / "images").mkdir(parents=True)
        classes = scenebrush.ClassList.named(names)
        classes.write(folder / "classes.txt")
        for seed in range(count):
            image, mask = scene(seed)
            PIL.Image.fromarray(image).save(folder / "images" / f"{seed:02}.png")
            scenebrush.write_mask(folder / "masks" / f"{seed:02}.png", repaint(mask), classes)
        return scenebrush.Dataset.open(folder)

    return write


@pytest.fixture(scope="session")
def scenes(write_scenes, tmp_path_factory):
    """Shared, so tests must not change it."""
    return write_scenes(tmp_path_factory.mktemp("shared") / "scenes")


@pytest.fixture(scope="session")
def scene_model(scenes):
    return scenebrush.train(scenes, "quick")
