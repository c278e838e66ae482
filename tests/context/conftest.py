import numpy as np
import PIL.Image
import pytest

from scenebrush.context import tagged_photos, train_tagger


@pytest.fixture(scope="session")
def view(scene):
    def draw(tag, seed):
        """The same kind of scene under every tag, so that only its layout tells them apart."""
        turns = {"upright": 0, "left": 1, "upside down": 2}[tag]
        return np.rot90(scene(seed, (96, 96))[0], turns).copy()

    return draw


@pytest.fixture(scope="session")
def write_views(view):
    def write(folder, tags, seeds):
        for number, (tag, seed) in enumerate(zip(tags, seeds, strict=True), 1):
            folder.mkdir(parents=True, exist_ok=True)
            PIL.Image.fromarray(view(tag, seed)).save(folder / f"{number}.png")
        return folder

    return write


@pytest.fixture(scope="session")
def tagged_folder(write_views, tmp_path_factory):
    """Shared, so tests must not change it."""
    folder = tmp_path_factory.mktemp("tagged")
    for tag in ("upright", "left", "upside down"):
        write_views(folder / tag, [tag] * 3, range(3))
    return folder


@pytest.fixture(scope="session")
def tagger(tagged_folder):
    return train_tagger(tagged_photos(tagged_folder))[0]
