"""`scenebrush import` and `scenebrush export`."""

from typing import get_args

import numpy as np
import pytest

import scenebrush
from scenebrush.formats import FORMATS
from scenebrush.projects import Project, Review
from scenebrush_labeler.cli.import_labels import FormatName


def begin_work(root, name, shape):
    project = Project.open(root)
    work = project.load(root / "images" / name, shape)
    work.review = Review.IN_PROGRESS
    project.lock()
    project.save(root / "images" / name, work)
    return project


def test_the_commands_offer_every_format():
    assert set(get_args(FormatName)) == set(FORMATS)


def test_there_and_back(tmp_path, run, make_dataset, named_masks):
    dataset = make_dataset({"é.jpg": [[0, 1, 255]]})
    status, out, err = run("export", dataset.root, "-o", tmp_path / "out", "--format", "coco")
    assert (status, "Exported 1 photo as COCO" in out, "Exporting" in err) == (0, True, True)
    status, out, _ = run("import", tmp_path / "out/annotations.json", "-o", tmp_path / "back")
    assert (status, "Imported 1 photo from COCO" in out) == (0, True)
    assert named_masks(tmp_path / "back") == named_masks(dataset.root)
    assert not (dataset.root / ".scenebrush").exists()


@pytest.mark.parametrize("command", ["import", "export"])
def test_a_truncated_photo_is_named_and_fails_the_command(
    tmp_path, run, make_dataset, put, named_masks, command
):
    dataset = make_dataset({"a.jpg": [[1]], "cut.jpg": [[1]]})
    put(dataset.photos[1], dataset.photos[1].read_bytes()[:-8])
    status, _, err = run(command, dataset.root, "-o", tmp_path, "--format", "masks")
    assert (status, "cut.jpg" in err) == (1, True)
    assert named_masks(tmp_path) == {"a.jpg": [["cat"]]}


def test_unaccepted_corrections_are_counted_and_can_be_left_out(tmp_path, run, make_dataset, named_masks):
    root = make_dataset({"done.jpg": [[1]], "begun.jpg": [[2]]}).root
    begin_work(root, "begun.jpg", (1, 1)).unlock()
    _, out, _ = run("export", root, "-o", tmp_path / "all", "--format", "masks")
    run("export", root, "-o", tmp_path / "some", "--format", "masks", "--finished-only")
    assert "1 photo with corrections that were never accepted, exported as painted: begun.jpg" in out
    assert set(named_masks(tmp_path / "all")) == {"done.jpg", "begun.jpg"}
    assert set(named_masks(tmp_path / "some")) == {"done.jpg"}


def test_importing_waits_for_the_window_and_then_reaches_its_work(run, make_dataset):
    ours, theirs = make_dataset({"a.jpg": [[1, 255]]}), make_dataset({"a.jpg": [[255, 2]]})
    window = begin_work(ours.root, "a.jpg", (1, 2))
    status, _, err = run("import", theirs.root, "-o", ours.root)
    assert (status, "window" in err) == (1, True)
    assert ours.read_mask(ours.photos[0]).tolist() == [[1, 255]]
    window.unlock()
    assert run("import", theirs.root, "-o", ours.root)[0] == 0
    assert Project.open(ours.root).load(ours.photos[0], (1, 2)).labels.tolist() == [[1, 2]]


def test_a_model_labels_the_photos_without_truth(tmp_path, run, make_dataset, photo, named_masks):
    dataset = make_dataset(
        {"dark.jpg": np.full((48, 64), 1), "new.jpg": None, "light.jpg": np.full((48, 64), 2)}
    )
    photo(dataset.root / "images/new.jpg", (48, 64), shade=80)
    scenebrush.train(dataset, preset="quick").save(tmp_path / "model")
    arguments = ["-o", tmp_path / "out", "--format", "masks", "--predict", tmp_path / "model"]
    assert run("export", dataset.root, *arguments)[0] == 0
    assert np.mean(np.array(named_masks(tmp_path / "out")["new.jpg"]) == "dog") > 0.9
    status, _, err = run("export", make_dataset({"a.jpg": None}, ["x"]).root, *arguments)
    assert (status, "knows none of the classes" in err) == (1, True)
