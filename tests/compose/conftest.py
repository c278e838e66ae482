import numpy as np
import PIL.Image
import pytest

import scenebrush

CLASSES = scenebrush.ClassList.named(["sky", "grass", "water", "dog", "car"])
LOOKS = np.array([(130, 180, 240), (60, 150, 50), (20, 50, 120), (0, 0, 0), (0, 0, 0)])


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENEBRUSH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def write_photos():
    def write(folder, **photos):
        """Each is a mask and the colour of its dog."""
        (folder / "images").mkdir(parents=True)
        CLASSES.write(folder / "classes.txt")
        for name, (mask, dog) in photos.items():
            noise = np.random.default_rng(0).normal(0, 2, (*mask.shape, 1))
            image = (
                np.where(mask[..., None] == 3, dog, LOOKS.take(mask, 0, mode="clip") + noise)
                .clip(0, 255)
                .astype(np.uint8)
            )
            PIL.Image.fromarray(image).save(folder / "images" / f"{name}.png")
            scenebrush.write_mask(folder / "masks" / f"{name}.png", mask, CLASSES)
        return scenebrush.Dataset.open(folder)

    return write


@pytest.fixture(scope="session")
def layout():
    def draw(horizon, below=1, disc=None, shape=(120, 160)):
        """Sky down to a share of the height, and perhaps a round dog at (x, y, radius) in pixels."""
        y, x = np.indices(shape)
        mask = np.where(y < horizon * shape[0], 0, below).astype(np.uint8)
        if disc:
            mask[np.hypot(x - disc[0], y - disc[1]) < disc[2]] = 3
        return mask

    return draw


@pytest.fixture
def album(write_photos, layout, tmp_path):
    return write_photos(
        tmp_path / "相册 1",
        meadow=(layout(0.5), 0),
        sea=(layout(0.6, 2), 0),
        red=(layout(0, 1, (35, 60, 28)), (230, 30, 30)),
        yellow=(layout(0, 1, (120, 85, 25)), (240, 230, 30)),
    )
