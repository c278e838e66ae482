"""Edit mode, through the window and the darkroom."""

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from scenebrush import Dataset, Project, Recipe, read_image
from scenebrush.edits import ExportOptions, Target
from scenebrush_labeler.dialogs.photo_export import FolderExportDialog, PhotoExportDialog
from scenebrush_labeler.state import photo_exports
from scenebrush_labeler.state.compositions import compose
from scenebrush_labeler.state.previews import AREA, DETAIL, WHOLE
from scenebrush_labeler.workers.composer import Composer

SKY, GRASS, COW = (30, 15), (30, 65), (85, 30)


@pytest.fixture
def editor(user, labelled):
    user.start(labelled)
    user.key("l")
    user.key("q")
    return user


def preview(user):
    user.wait()
    return user.session.previews.pictures[WHOLE].pixels


def changed(user):
    """Whether the sky, the grass and the cow look different from the original."""
    differs = np.abs(preview(user).astype(int) - read_image(user.session.photo.path)).max(axis=2) > 8
    return [bool(differs[y, x]) for x, y in (SKY, GRASS, COW)]


def rows(user):
    edits = user.window.edits_panel.list
    return [edits.item(row).text() for row in range(edits.count())]


def slide(user, name, *positions):
    slider = user.window.edits_panel.sliders.sliders[name]
    slider.setSliderDown(True)
    for position in positions:
        slider.setSliderPosition(position)
    slider.setSliderDown(False)


def export(user, folder):
    user.run("export_photo")
    dialog = user.dialog(PhotoExportDialog)
    assert not dialog.location.isChecked()
    dialog.folder.setText(str(folder))
    dialog.matte.setChecked(True)
    dialog.accept()


def test_an_edit_is_previewed_undone_kept_and_exported(editor, labelled, tmp_path):
    original = (labelled / "a.png").read_bytes()
    editor.hover(*COW)
    assert editor.session.selection.region.sum() == 30 * 30
    offered = [action.text() for action in editor.menu_at(*SKY).actions()]
    assert "Tint" in offered and "Erase" not in offered

    editor.choose(*SKY, "Exposure")
    first = preview(editor)
    slide(editor, "stops", 90, 70, 50)
    darker = preview(editor)
    assert changed(editor) == [True, False, False] and darker[15, 30, 2] < 150
    editor.hover(*COW)
    assert editor.colour_at(*SKY) == tuple(darker[15, 30])
    editor.run("before")
    assert editor.colour_at(*SKY) == tuple(read_image(labelled / "a.png")[15, 30])
    editor.undo()
    assert np.array_equal(preview(editor), first)
    editor.run("redo")

    editor.start(labelled)
    editor.key("q")
    assert rows(editor) == ["Exposure: sky"] and np.array_equal(preview(editor), darker)
    assert editor.session.library.is_finished(0)
    for _ in range(2):
        export(editor, tmp_path / "out")
    names = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert names == ["a-edited-2.matte.png", "a-edited-2.png", "a-edited.matte.png", "a-edited.png"]
    assert np.abs(read_image(tmp_path / "out/a-edited.png").astype(int) - darker).max() <= 1
    assert (labelled / "a.png").read_bytes() == original


def test_the_list_toggles_reorders_deletes_and_retargets(editor):
    editor.choose(*COW, "Everything else", "Exposure")
    assert changed(editor) == [True, True, False]
    editor.drag(GRASS, modifier=Qt.KeyboardModifier.ShiftModifier)
    editor.choose(*COW, "Exposure")
    editor.run("edit_up")
    assert rows(editor) == ["Exposure: grass, cow", "Exposure: all but this cow"]
    panel = editor.window.edits_panel
    panel.list.item(1).setCheckState(Qt.CheckState.Unchecked)
    assert changed(editor) == [False, True, True]
    editor.run("delete_edit")
    panel.targets.aboutToShow.emit()
    next(action for action in panel.targets.actions() if action.text() == "grass").trigger()
    assert rows(editor) == ["Exposure: cow"] and changed(editor) == [False, False, True]


def test_edits_follow_the_labels_and_the_classes(editor, labelled):
    editor.choose(*COW, "All cow", "Exposure")
    editor.session.choose(2)
    editor.session.class_editor.rename("bull")
    editor.session.class_editor.merge_into(1)
    editor.wait()
    assert rows(editor) == ["Exposure: grass"] and changed(editor) == [False, True, True]
    editor.undo()
    editor.wait()
    assert rows(editor) == ["Exposure: bull"] and changed(editor) == [False, False, True]

    editor.session.choose(0)
    editor.session.class_editor.delete()
    assert changed(editor) == [False, False, True]
    editor.key("2")
    editor.key("f")
    editor.drag(GRASS)
    assert editor.session.editing.on and changed(editor) == [False, True, True]


def test_a_split_object_is_touched_up_and_then_erased(editor):
    editor.run("split")
    editor.drag((85, 15), (85, 55))
    editor.choose(75, 30, "Erase")
    assert changed(editor) == [False, False, False] and editor.session.editing.awaits_erasing
    editor.window.toolbox.set_size(8)
    editor.drag((95, 42), (95, 46))
    editor.wait()
    area = editor.session.previews.pictures[AREA].pixels
    assert area[20:50, 70:84].all() and area[44, 95] and not area[25, 95]
    editor.key(Qt.Key.Key_Return)
    red = preview(editor)[..., 0] > 170
    assert not red[20:50, 70:78].any() and red[25, 95]
    assert editor.session.selection.label_at(75, 25) == 0 and editor.labels[25, 75] == 2


def test_the_area_to_erase_stays_on_screen_while_it_is_split(editor):
    editor.choose(75, 30, "Erase")
    editor.run("split")
    editor.drag((85, 15), (85, 55))
    editor.wait()
    area = editor.session.previews.pictures[AREA].pixels
    assert area[30, 75] and not area[30, 95]


def test_a_single_photo_is_edited_at_first_launch_and_in_detail(user, tmp_path):
    noise = np.random.default_rng(0).integers(-20, 20, (1200, 1800, 1))
    PIL.Image.fromarray((noise + np.array([120, 170, 230])).astype(np.uint8)).save(tmp_path / "mine.png")
    user.start(tmp_path / "mine.png")
    user.key("q")
    user.choose(900, 600, "Exposure")
    user.run("actual_size")
    user.wait()
    detail = user.session.previews.pictures[DETAIL]
    export(user, tmp_path)
    exported = read_image(tmp_path / "mine-edited.png")[detail.box.slices]
    assert np.abs(exported.astype(int) - detail.pixels).max() <= 1
    assert exported.mean() > read_image(tmp_path / "mine.png").mean() + 10
    assert Project.open(tmp_path / "mine.png").load(tmp_path / "mine.png", (1200, 1800)).recipe


@pytest.mark.parametrize("size", [(1, 1), (3000, 4)])
def test_odd_photos_are_edited_even_if_the_darkroom_dies(user, tmp_path, size):
    PIL.Image.new("RGB", size, (90, 120, 150)).save(tmp_path / "odd.png")
    user.start(tmp_path / "odd.png")
    user.key("q")
    user.wait()
    user.workers.darkroom.process.kill()
    user.choose(size[0] // 2, size[1] // 2, "Exposure")
    assert preview(user)[..., 0].max() > 100 and not user.notice


def test_a_recipe_is_saved_loaded_and_applied_to_the_folder(editor, labelled, tmp_path, monkeypatch):
    for name, suffix in (("getSaveFileName", ""), ("getOpenFileName", ".json")):
        monkeypatch.setattr(QFileDialog, name, lambda *_, suffix=suffix: (f"{tmp_path}/recipe{suffix}", ""))
    Dataset.open(labelled).write_mask(labelled / "c.png", np.zeros((80, 120), np.uint8))
    editor.choose(*COW, "All cow", "Exposure")
    editor.run("save_recipe")
    assert Recipe.load(tmp_path / "recipe.json").edits[0].target.classes == ("cow",)
    editor.key("d")
    editor.wait()
    editor.run("load_recipe")
    assert changed(editor) == [False, False, True]
    editor.run("edit_all")
    editor.dialog(FolderExportDialog).accept()
    assert "Not found in c.png" in editor.dialog(QMessageBox).text()
    assert sorted(path.name for path in (tmp_path / "photos-edited").iterdir()) == ["a.png", "b.png"]


def test_applying_to_the_folder_names_the_edited_copies_that_it_leaves_out(editor, labelled):
    editor.choose(*COW, "All cow", "Exposure")
    editor.run("export_photo")
    dialog = editor.dialog(PhotoExportDialog)
    dialog.folder.setText(str(labelled))
    dialog.accept()
    editor.run("edit_all")
    editor.dialog(FolderExportDialog).accept()
    assert "Left out a-edited.png, an edited copy of a.png." in editor.dialog(QMessageBox).text()


def test_a_slider_that_is_still_held_when_its_edit_has_gone_does_nothing(editor):
    editor.choose(*COW, "All cow", "Exposure")
    slider = editor.window.edits_panel.sliders.sliders["stops"]
    slider.setSliderDown(True)
    editor.run("delete_edit")
    slider.setSliderPosition(10)
    assert not editor.session.editing.recipe.edits


def test_applying_to_the_folder_hides_nothing_by_the_starters_guess(user, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SCENEBRUSH_NETWORKS", str(tmp_path / "no networks"))
    (folder / "classes.txt").unlink()
    user.start(folder)
    user.run("live")
    user.paint(user.session.classes.id_of("person"), (76, 26), (94, 44))
    user.session.editing.add("pixelate", Target(classes=["person"]))
    report, _ = photo_exports.edit_all(user.session, tmp_path / "out", ExportOptions())
    assert [path.name for path in report.written] == ["a.png"]
    assert ["starter model's guess" in problem for problem in report.problems] == [True, True]


def test_a_collage_shows_the_photos_as_they_were_edited(editor):
    for _ in range(3):
        editor.session.editing.add("erase", Target(classes=["cow"]))
        editor.session.editing.toggle()
        editor.session.queue.move(1)
        editor.wait()
    job = (Composer.collage, editor.session.library.photos, (100, 300), 3, 0)
    (image,) = compose(editor.session, "Collage", *job).images
    assert not (image[..., 0] > image[..., 1:].max(axis=2)).any()
