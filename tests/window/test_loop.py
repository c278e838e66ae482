"""Seeing, clicking, painting and learning, through the window and its two processes."""

import numpy as np
from PySide6.QtCore import QEvent, Qt

from scenebrush import Dataset, Project
from scenebrush.projects import Review
from scenebrush_labeler.locations import SAMPLES

BLUE, GREEN, RED = range(3)
CTRL = Qt.KeyboardModifier.ControlModifier


def accuracy(labels):
    expected = np.full((80, 120), BLUE)
    expected[40:], expected[20:50, 70:100] = GREEN, RED
    return (labels == expected).mean()


def test_the_first_run_shows_a_segmented_sample_that_a_click_corrects(user):
    user.start()
    assert not user.session.project.source.is_relative_to(SAMPLES)
    before = user.labels
    assert 255 not in before and len(np.unique(before)) > 1
    other = (int(before[40, 60]) + 1) % len(user.session.classes)
    user.click(60, 40, other)
    user.wait()
    assert user.labels[40, 60] == other and (user.labels != before).sum() > 20


def test_strokes_teach_the_model_and_enter_accepts_what_is_on_screen(user, folder):
    user.start(folder)
    assert user.labels.min() == 255 and "No model" in user.model_status
    user.paint_all_classes()
    user.wait()
    shown = user.labels
    assert accuracy(shown) > 0.9 and "Up to date" in user.model_status
    assert (Dataset.open(folder).read_mask(folder / "a.png") != 255).mean() < 0.2

    user.key(Qt.Key.Key_Return)
    user.wait()
    assert user.session.photo.path.name == "b.png" and accuracy(user.labels) > 0.9
    assert np.array_equal(Dataset.open(folder).read_mask(folder / "a.png"), shown)
    assert Project.open(folder).reviews() == {folder / "a.png": Review.DONE}

    user.key("a")
    user.wait()
    user.undo()
    user.wait()
    assert np.array_equal(user.labels, shown)
    assert (Dataset.open(folder).read_mask(folder / "a.png") != 255).mean() < 0.2
    assert Project.open(folder).unaccepted() == [folder / "a.png"]


def test_quick_clicks_all_spread_even_after_moving_on(user, folder):
    user.start(folder)
    user.click(30, 15, BLUE)
    user.click(30, 60, GREEN)
    user.key("3")
    position = user.canvas.to_widget(85.5, 35.5)
    user.mouse(QEvent.Type.MouseButtonDblClick, position)
    user.mouse(QEvent.Type.MouseButtonRelease, position)
    user.key("d")
    user.wait()
    work = Project.open(folder).load(folder / "a.png", (80, 120))
    assert [click.label for click in work.evidence.clicks] == [BLUE, GREEN, RED]
    assert [work.labels[18, 33], work.labels[63, 33], work.labels[38, 88]] == [BLUE, GREEN, RED]


def test_a_click_spreads_through_an_imported_mask_and_can_be_removed(user, folder):
    imported = np.full((80, 120), BLUE, np.uint8)
    imported[40:] = GREEN
    Dataset.open(folder).write_mask(folder / "a.png", imported)
    user.start(folder)
    user.click(85, 30, RED)
    user.wait()
    assert accuracy(Dataset.open(folder).read_mask(folder / "a.png")) > (accuracy(imported) + 1) / 2
    user.click(85, 30, modifier=CTRL)
    user.wait()
    assert np.array_equal(user.labels, imported) and not user.session.photo.work.evidence.clicks
    assert np.array_equal(Dataset.open(folder).read_mask(folder / "a.png"), imported)


def test_right_clicks_forbid_one_class_after_another(user, folder):
    user.start(folder)
    user.paint_all_classes()
    user.wait()
    for _ in range(2):
        user.click(30, 25, button=Qt.MouseButton.RightButton)
    user.wait()
    first, second = user.session.photo.work.evidence.clicks
    assert first.label == BLUE
    assert {first.label, second.label, user.labels[25, 30]} == {BLUE, GREEN, RED}


def test_a_zoomed_click_carries_the_view(user, folder):
    user.start(folder)
    user.canvas.zoom(4)
    user.click(60, 42, GREEN)
    view = user.session.photo.history.done[-1][0].edit.view
    assert view.holds(60, 42) and view.shape[1] < 40


def test_pausing_and_erasing_leave_the_model_out_of_date(user, folder):
    user.start(folder)
    user.paint_all_classes()
    user.wait()
    user.key("l")
    user.paint(BLUE, (10, 30), (40, 30))
    user.wait()
    assert "Out of date" in user.model_status
    user.key("l")
    user.wait()
    assert "Up to date" in user.model_status
    user.window.toolbox.set_size(384)
    user.erase((60, 40))
    user.wait()
    assert Dataset.open(folder).labelled() == [] and "Out of date" in user.model_status
    user.start(folder)
    assert "Out of date" in user.model_status


def test_a_new_class_is_learned_and_no_id_shifts(user, folder):
    (folder / "classes.txt").write_text("unused\nblue\ngreen\n")
    user.start(folder)
    user.paint(1, (10, 10), (60, 10))
    user.paint(2, (10, 65), (110, 65))
    user.wait()
    user.session.class_editor.add("<b>红</b>")
    user.paint(3, (76, 26), (94, 44))
    user.wait()
    classes = user.session.classes
    user.start(folder)
    user.key("d")
    user.wait()
    assert user.session.classes == classes and classes.names[3] == "<b>红</b>"
    assert [user.labels[10, 30], user.labels[65, 30], user.labels[35, 85]] == [1, 2, 3]


def test_thorough_training_reports_progress_and_can_be_cancelled(user, folder):
    user.start(folder)
    user.key("t", CTRL)
    user.wait()
    assert user.notice  # nothing is painted
    user.key("l")
    user.paint_all_classes()
    user.key("t", CTRL)
    bar = user.window.model_panel.progress
    user.until(lambda: bar.isVisible() and 0 < bar.value() < bar.maximum())
    user.window.commands["cancel"].trigger()
    user.wait()
    assert user.session.learning.model is None and not list(folder.rglob("*.model"))
    user.key("t", CTRL)
    user.wait()
    assert "Up to date" in user.model_status
    user.key("d")
    user.wait()
    assert [user.labels[10, 30], user.labels[65, 30], user.labels[35, 85]] == [BLUE, GREEN, RED]


def test_suggestions_point_at_a_region_and_an_unlabelled_photo(user, folder, qtbot):
    user.start(folder)
    user.paint(BLUE, (10, 10), (60, 10))
    user.paint(GREEN, (10, 65), (110, 65))
    user.wait()
    with qtbot.waitSignal(user.window.advisor.doubt_found, timeout=30_000) as found:
        user.key("u")
    assert all(found.args[0].shape)
    user.key("u", Qt.KeyboardModifier.ShiftModifier)
    user.wait()
    assert user.session.photo.path.name in ("b.png", "c.png")


def test_a_killed_worker_costs_nothing(user, folder, workers):
    user.start(folder)
    user.click(30, 15, BLUE)
    user.wait()
    killed = workers.interactive.process
    user.click(30, 60, GREEN)
    killed.kill()
    user.click(85, 35, RED)
    user.wait()
    assert workers.interactive.process is not killed and not user.notice
    assert [user.labels[18, 33], user.labels[63, 33], user.labels[38, 88]] == [BLUE, GREEN, RED]


def test_a_killed_trainer_takes_its_job_up_again(user, folder, workers):
    user.start(folder)
    user.paint_all_classes()
    user.until(lambda: user.session.learning.report)
    workers.trainer.process.kill()
    user.wait()
    assert "Up to date" in user.model_status and accuracy(user.labels) > 0.9 and not user.notice


def test_undo_straight_after_accepting_goes_back_and_takes_that_back(paused):
    paused.paint_all_classes()
    before = paused.truth
    paused.run("accept")
    paused.wait()
    assert paused.session.photo.path.name == "b.png"
    paused.run("undo")
    assert paused.session.photo.path.name == "a.png" and np.array_equal(paused.truth, before)
