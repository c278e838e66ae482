"""Import and export from the File menu."""

import time

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from scenebrush import Dataset, export_labels
from scenebrush_labeler.dialogs.exporting import PREDICTED, ExportDialog
from scenebrush_labeler.dialogs.importing import ImportDialog


@pytest.fixture
def colleagues(tmp_path, make_folder):
    """An export in which all of photo a is red."""
    theirs = Dataset.open(make_folder(tmp_path / "theirs"))
    theirs.write_mask(theirs.photos[0], np.full((80, 120), 2, np.uint8))
    export_labels(theirs, tmp_path / "voc", "voc")
    return tmp_path / "voc"


def dialog(user, kind):
    return next(each for each in user.window.findChildren(kind) if each.isVisible())


def report(user):
    box = dialog(user, QMessageBox)
    text = box.text()
    box.accept()
    user.window.activateWindow()
    return text


def test_export_completes_with_predictions_and_replaces_nothing_unasked(user, folder, tmp_path):
    def export(overwrite):
        user.run("export")
        form = dialog(user, ExportDialog)
        form.folder.setText(str(tmp_path / "out"))
        form.format.setCurrentIndex(form.format.findData("masks"))
        form.photos.setCurrentText(PREDICTED)
        form.overwrite.setChecked(overwrite)
        form.accept()

    user.start(folder)
    user.paint_all_classes()
    user.key("x")
    user.drag((5, 30))
    user.wait()
    export(overwrite=False)
    assert "Exported 3 photos" in report(user)
    path = tmp_path / "out/masks/a.png"
    mask = np.array(PIL.Image.open(path))
    assert [mask[30, 5], mask[70, 50], mask[22, 97]] == [255, 1, 2]
    path.write_bytes(b"mine")
    export(overwrite=False)
    assert "already has" in user.notice and path.read_bytes() == b"mine"
    export(overwrite=True)
    assert path.read_bytes() != b"mine"


def test_importing_merges_into_the_open_photo_and_lists_conflicts(paused, colleagues):
    paused.paint(0, (10, 10), (60, 10))
    paused.run("import")
    form = dialog(paused, ImportDialog)
    form.source.setText(str(colleagues))
    form.accept()
    assert "Conflict in a.png" in report(paused)
    paused.wait()
    assert [paused.labels[10, 30], paused.labels[70, 30]] == [0, 2] and 255 not in paused.truth


def test_opening_another_tools_folder_offers_to_import_it(user, colleagues, tmp_path):
    user.start(colleagues)
    user.until(lambda: "Pascal VOC" in user.notice)
    user.window.notice.button.click()
    dialog(user, ImportDialog).accept()
    user.wait()
    assert user.session.project.source == tmp_path / "voc-project"
    assert user.session.classes[user.truth[0, 0]].name == "red" and not (colleagues / ".scenebrush").exists()
    user.until(lambda: user.model_status == "Up to date with your labels.")


def test_the_void_of_a_brought_mask_is_predicted_only_on_request(user, folder):
    mask = np.zeros((80, 120), np.uint8)
    mask[40:], mask[20:50, 70:100], mask[70:] = 1, 2, 255
    for name in "ab":
        Dataset.open(folder).write_mask(folder / f"{name}.png", mask)
    user.start(folder)
    user.paint(0, (10, 10), (60, 10))
    user.until(lambda: user.session.learning.model)
    user.wait()
    user.key(Qt.Key.Key_Return)
    user.wait()
    assert np.array_equal(Dataset.open(folder).read_mask(folder / "a.png"), mask)
    assert np.array_equal(user.labels, mask)
    user.key("r")
    user.wait()
    assert user.labels[75, 20] == 1


def test_a_failed_import_says_why_and_the_photo_comes_back(paused, tmp_path):
    paused.paint(0, (10, 10), (60, 10))
    paused.run("import")
    form = dialog(paused, ImportDialog)
    form.source.setText(str(tmp_path / "missing"))
    form.accept()
    assert paused.truth[10, 30] == 0 and "missing" in paused.notice


def test_slow_work_blocks_the_window_until_it_has_been_cancelled(paused):
    def endless(progress):
        while True:
            progress("Working", 1, 2)
            time.sleep(0.01)

    session, busy, seen = paused.session, paused.window.busy, []

    def cancel(_report):
        if busy.isVisible() and not seen:
            cancel_chore, session.chore.cancel = session.chore.cancel, lambda: seen.append("cancelled")
            paused.qtbot.keyClick(busy, Qt.Key.Key_Return)
            session.chore.cancel = cancel_chore
            seen.append((busy.bar.value(), paused.window.close()))

    session.chore.reported.connect(cancel)
    assert session.chore.on_thread("Work", session.autosave.disk, endless) is None
    assert seen == [(1, False)] and not busy.isVisible() and not paused.notice
