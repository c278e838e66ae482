"""The gaps of a finished photo stay, and the model learns them as "none of these"."""

import json

import numpy as np
import pytest

from scenebrush import Dataset, import_labels

SQUARE = np.zeros((80, 120), np.bool_)
SQUARE[20:50, 70:100] = True


@pytest.fixture
def imported(folder, tmp_path):
    """A COCO import with one small object on each photo. It knows of no square."""
    corners = [5, 60, 20, 60, 20, 75, 5, 75]
    contents = {
        "images": [{"id": id_, "file_name": f"{name}.png"} for id_, name in enumerate("abc")],
        "annotations": [{"image_id": id_, "category_id": 1, "segmentation": [corners]} for id_ in range(3)],
        "categories": [{"id": 1, "name": "patch"}, {"id": 2, "name": "square"}],
    }
    (folder / "classes.txt").unlink()
    (folder / "annotations.json").write_text(json.dumps(contents))
    import_labels(folder, tmp_path / "project")
    return tmp_path / "project"


def test_pressing_enter_through_an_import_adds_nothing_but_the_boxed_object(user, imported):
    dataset = Dataset.open(imported)
    before = [dataset.read_mask(photo) for photo in dataset.photos]
    user.start(imported)
    user.box_the_square(1)
    assert np.mean(user.truth[SQUARE] == 1) > 0.9
    for _ in range(3):
        user.run("accept")
        user.wait()
    assert user.session.learning.model
    after = [Dataset.open(imported).read_mask(photo) for photo in dataset.photos]
    assert np.array_equal(after[1:], before[1:]) and np.count_nonzero((after[0] != before[0]) != SQUARE) < 100
    user.hover(30, 10)
    assert user.window.status.under.text() == "None of these"


def test_the_model_fills_a_finished_photo_only_on_request_and_undo_takes_that_back(user, imported):
    user.start(imported)
    user.box_the_square(1)
    (imported / "masks/c.png").unlink()
    user.run("accept")
    user.wait()
    assert (user.labels[SQUARE] == 255).all()
    user.key("r")
    user.wait()
    assert np.mean(user.labels[SQUARE] == 1) > 0.8
    assert not Dataset.open(imported).read_truth(user.session.photo.path).finished
    user.undo()
    user.wait()
    assert (user.labels[SQUARE] == 255).all() and Dataset.open(imported).read_truth(
        user.session.photo.path
    ).absent


def test_accepting_one_object_teaches_that_the_rest_is_none_of_these(user, folder):
    (folder / "classes.txt").write_text("person\nhorse\n")
    user.start(folder)
    user.box_the_square(1)
    user.run("accept")
    user.until(lambda: user.session.photo.predicted_by)
    user.wait()
    assert np.mean(user.labels[SQUARE] == 1) > 0.85 and np.mean(user.labels[~SQUARE] == 255) > 0.98


def test_one_painted_class_is_not_given_to_the_whole_photo(user, folder):
    user.start(folder)
    user.paint(2, (76, 26), (94, 44))
    user.wait()
    assert user.session.learning.model and np.array_equal(user.labels, user.truth)


def test_the_four_states_of_a_pixel_are_stored_in_the_mask(paused, folder):
    def truth():
        paused.wait()
        return Dataset.open(folder).read_truth(folder / "a.png")

    paused.paint(2, (76, 26), (94, 44))
    paused.key("x")
    paused.drag((5, 5))
    assert truth().none_of_these() is None
    paused.run("accept")
    none = truth().none_of_these()
    assert [none[5, 5], none[35, 85], none[70, 20]] == [False, False, True] and truth().mask[5, 5] == 255


def test_a_brought_masks_void_stays_ignored_however_little_it_labels(user, folder):
    mask = np.full((80, 120), 255, np.uint8)
    mask[5:8], mask[70:73] = 0, 1
    Dataset.open(folder).write_mask(folder / "a.png", mask)
    user.start(folder)
    user.paint(0, (30, 6))
    user.wait()
    user.run("accept")
    user.wait()
    truth = Dataset.open(folder).read_truth(folder / "a.png")
    assert np.array_equal(truth.mask, mask) and truth.none_of_these() is None
