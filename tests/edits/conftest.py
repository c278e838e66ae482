import numpy as np
import PIL.Image
import pytest

from scenebrush import ClassList, Photo
from scenebrush.edits import EFFECTS, Edit, Recipe, Renderer

CLASSES = ClassList.named(["sky", "grass", "ball"])


@pytest.fixture
def renderer_of():
    def make(pixels, labels, names=CLASSES.names):
        return Renderer(
            pixels if isinstance(pixels, Photo) else Photo(pixels), labels, ClassList.named(names)
        )

    return make


@pytest.fixture(scope="session")
def new_sky(tmp_path_factory):
    """Orange sky over dark land."""
    path = tmp_path_factory.mktemp("skies") / "sunset.png"
    pixels = np.full((120, 160, 3), (240, 150, 120), np.uint8)
    pixels[70:] = 20, 40, 10
    PIL.Image.fromarray(pixels).save(path)
    return path


@pytest.fixture
def recipe_of(new_sky):
    def make(effect, target, feather=0, **settings):
        photo = new_sky if EFFECTS[effect].needs_photo else None
        return Recipe(
            edits=[Edit(effect=effect, target=target, settings=settings, feather=feather, photo=photo)]
        )

    return make
