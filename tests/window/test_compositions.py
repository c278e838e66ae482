"""Collages and syntheses."""

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from scenebrush import read_image
from scenebrush_labeler.dialogs.collage import CollageDialog
from scenebrush_labeler.dialogs.pins import PinDialog
from scenebrush_labeler.dialogs.results import ResultsDialog
from scenebrush_labeler.dialogs.sketch_pad import SketchPad


@pytest.fixture
def save_as(monkeypatch):
    def save(dialog, path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        dialog.save.click()

    return save


def test_a_collage_is_saved_but_never_over_a_photo(user, labelled, tmp_path, save_as):
    user.start(labelled)
    user.run("collage")
    dialog = user.dialog(CollageDialog)
    for field, value in ((dialog.across, 200), (dialog.down, 150), (dialog.photos, 2)):
        field.setValue(value)
    dialog.make.click()
    save_as(dialog, tmp_path / "collage.png")
    assert np.array_equal(read_image(tmp_path / "collage.png"), dialog.gallery.chosen)
    assert dialog.gallery.chosen.shape == (150, 200, 3)
    for photo in user.session.library.photos:
        save_as(dialog, photo)
        assert "never replaced" in dialog.message.text() and read_image(photo).shape == (80, 120, 3)
    dialog.reject()


def test_a_sketch_with_a_pinned_object_becomes_a_photo(user, labelled, tmp_path, save_as):
    user.start(labelled)
    before = user.truth
    user.run("synthesize")
    pad = user.dialog(SketchPad)
    sketcher = type(user)(user.qtbot, user.workers)
    sketcher.window, sketcher.session, sketcher.canvas = pad, pad.session, pad.canvas
    sketcher.wait()
    for label, size, line in (
        (0, 256, [(0, 130), (899, 130)]),
        (1, 256, [(0, 470), (899, 470)]),
        (2, 192, [(200, 400)]),
    ):
        pad.session.choose(label)
        pad.toolbox.set_size(size)
        sketcher.drag(*line)
    sketcher.run("pin")
    pins = user.dialog(PinDialog)
    user.until(lambda: pins.shape)
    pins.view.clicked.emit(85 / 120, 35 / 80)
    assert pad.pins.count() == 1
    sketcher.run("make")
    results = user.dialog(ResultsDialog)
    results.gallery.choices.setCurrentRow(1)
    save_as(results, tmp_path / "made.png")
    made = read_image(tmp_path / "made.png")
    assert np.array_equal(made, results.gallery.images[1])
    assert [made[y, x].argmax() for x, y in ((700, 100), (700, 550), (200, 400))] == [2, 1, 0]
    results.reject()
    pad.close()
    assert np.array_equal(user.truth, before)
