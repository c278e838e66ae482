"""The switch for the pretrained networks, and the box of the Correct tool."""

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from scenebrush import Model
from scenebrush.pretrained import networks
from scenebrush_labeler.locations import PRETRAINED_STARTER, STARTER_MODEL


@pytest.fixture
def no_networks(tmp_path, monkeypatch):
    monkeypatch.setenv(networks.FOLDER_VARIABLE, str(tmp_path / "networks"))


def box_the_square(user):
    user.key("3")
    user.key("c")
    user.drag((66, 16), (80, 30), (104, 54))
    user.wait()
    square = np.zeros((80, 120), np.bool_)
    square[20:50, 70:100] = True
    assert ((user.labels == 2) != square).sum() < 100
    assert [click.label for click in user.session.photo.work.evidence.clicks] == [2]


def test_a_dragged_box_selects_its_object_as_one_step(paused):
    box_the_square(paused)
    paused.undo()
    assert paused.labels.min() == 255 and not paused.session.photo.work.evidence.clicks


@pytest.mark.extra
def test_the_size_is_stated_and_nothing_is_fetched_unasked(paused, no_networks, tmp_path, monkeypatch):
    pytest.importorskip("huggingface_hub")
    asked = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()))
    paused.run("pretrained")
    assert "244 MB" in asked[0] and not (tmp_path / "networks").exists()
    assert not paused.window.commands["pretrained"].isChecked() and not paused.session.pretrained.on


def test_a_project_opens_without_the_networks_that_its_model_needs(user, folder, no_networks, tmp_path):
    for name in ("trained", "current"):
        Model.load(PRETRAINED_STARTER).save(folder / f".scenebrush/{name}.model")
    user.start(folder)
    assert "DINOv2" in user.notice and ("Use pretrained networks" in user.notice or "pip" in user.notice)
    box_the_square(user)
    user.paint_all_classes()
    user.wait()
    user.key("d")
    user.wait()
    assert [user.labels[y, x] for x, y in ((30, 15), (30, 65), (85, 30))] == [0, 1, 2]
    assert Model.load(folder / ".scenebrush/trained.model").features == "pretrained"
    assert not (tmp_path / "networks").exists()


@pytest.mark.extra
def test_the_switch_prepares_photos_ahead_and_is_remembered(user, folder):
    pytest.importorskip("torch")
    for network in (networks.DINO, networks.SAM):
        network.fetch()
    (folder / "c.png").unlink()
    user.start(folder)
    user.run("pretrained")
    user.click(30, 10, 0)
    user.wait()
    assert all(photo.prepared == {networks.DINO, networks.SAM} for photo in user.session.library.ahead)
    assert user.labels[12, 32] == 0 and user.session.library.ahead
    user.undo()
    box_the_square(user)
    user.paint_all_classes()
    user.wait()
    assert Model.load(folder / ".scenebrush/current.model").features == "pretrained"
    user.start(folder / "b.png")
    assert user.window.commands["pretrained"].isChecked()
    assert user.session.photo.predicted_by.path == PRETRAINED_STARTER and 255 not in user.labels
    user.run("pretrained")
    user.wait()
    assert user.session.photo.predicted_by.path == STARTER_MODEL
