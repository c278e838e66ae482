import numpy as np
import pytest

from scenebrush import Model, ScenebrushError, predict
from scenebrush.pretrained import cache, dino, networks
from scenebrush_labeler.locations import RESOURCES

pytestmark = pytest.mark.parametrize("frames", [False, True])


@pytest.fixture
def model():
    return Model.load(RESOURCES / "starter-pretrained.model")


def test_a_missing_extra_is_one_error_before_any_work(model, photos, out, frames, monkeypatch):
    monkeypatch.setattr(networks, "_loaded", {})
    monkeypatch.setattr(networks, "is_installed", lambda: False)
    with pytest.raises(ScenebrushError, match=r"\[pretrained\]"):
        predict(model, photos, out, frames=frames)
    assert not out.exists()


def test_the_network_loads_with_progress_and_the_cache_is_left_alone(model, photos, out, frames, monkeypatch):
    def run(image):
        return np.zeros((len(image) // dino.PATCH, image.shape[1] // dino.PATCH, dino.LENGTH), np.float16)

    stages, written = [], []
    monkeypatch.setattr(networks.Network, "load", lambda _, progress: progress("Downloading", 0, 1))
    monkeypatch.setattr(dino, "_run", run)
    monkeypatch.setattr(cache, "write", lambda key, _: written.append(key))
    masks, _ = predict(model, photos, out, lambda stage, *_: stages.append(stage), frames=frames)
    assert len(masks) == 4 and stages[0] == "Downloading" and not written
