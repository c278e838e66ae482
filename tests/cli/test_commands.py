import json
import re
import shutil
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

import scenebrush


@pytest.fixture
def work(tmp_path, scenes, scene_model):
    """The current folder, with the dataset `data` and the model `m`."""
    shutil.copytree(scenes.root, tmp_path / "data")
    scene_model.save(tmp_path / "m")
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_train_predict_evaluate(run, work, scene):
    status, out, err = run("train", "data", "-o", "models/new", "--preset", "quick", "--seed", 3)
    assert status == 0 and "Boosting" in err and "Boosting" not in out
    for _ in range(2):  # earlier predictions may be replaced
        assert run("predict", "models/new", "data", "-o", "out")[0] == 0
    classes = scenebrush.ClassList.read(work / "out/classes.txt")
    assert np.mean(scenebrush.read_mask(work / "out/02.png", classes) == scene(2)[1]) > 0.98
    status, out, _ = run("evaluate", "models/new", "data", "--json")
    assert status == 0 and json.loads(out)["mean_iou"] > 0.95 and json.loads(out)["photos"] == 4


def test_one_broken_photo_does_not_stop_the_rest(run, work):
    broken = work / "data/images/01.png"
    broken.write_bytes(broken.read_bytes()[:500])
    status, _, err = run("predict", "m", "data", "-o", "out")
    assert status == 1 and "01.png" in err
    assert sorted(path.name for path in (work / "out").iterdir()) == [
        "00.png",
        "02.png",
        "03.png",
        "classes.txt",
    ]
    status, out, err = run("evaluate", "m", "data", "--json")
    assert status == 1 and "01.png" in err and json.loads(out)["photos"] == 3


def test_photos_of_one_name_get_a_mask_each(run, work, scene):
    for name in ["one/a.jpg", "one/a.png", "one/sub/a.jpg", "two/a.jpg"]:
        (work / name).parent.mkdir(exist_ok=True)
        PIL.Image.fromarray(scene(0)[0]).save(work / name)
    assert run("predict", "m", "one", "two", "-o", "out")[0] == 0
    masks = {path.relative_to(work / "out").as_posix() for path in (work / "out").rglob("*.png")}
    assert masks == {"one/a.jpg.png", "one/a.png.png", "one/sub/a.png", "two/a.png"}


def test_predictions_kept_among_the_photos_are_not_labelled_in_turn(run, work):
    shutil.copytree(work / "data/images", work / "photos")
    for said in ("Wrote 4 masks to", "4 masks were already up to date in"):
        assert run("predict", "m", "photos", "-o", "photos/out")[1] == f"{said} photos/out\n"


def shrink_a_mask(work):
    PIL.Image.new("L", (5, 5)).save(work / "data/masks/02.png")


def break_a_photo(work):
    (work / "data/images/02.png").write_text("not a photo")


@pytest.mark.parametrize(
    ("prepare", "command", "message"),
    [
        (shrink_a_mask, "train data -o new", "02.png"),
        (break_a_photo, "train data -o new", "02.png"),
        (lambda work: shutil.rmtree(work / "data/masks"), "train data -o new", "Nothing is painted"),
        (lambda work: (work / "m").write_text("x"), "predict m data -o out", "m is damaged"),
        (None, "train nowhere -o new", "nowhere"),
        (None, "train data -o data", "is a folder"),
        (None, "train data -o data/images/00.png", "is not a model"),
        (None, "train data -o m/new", "not a writable folder"),
        (None, "predict nothing data -o out", "Cannot read the model"),
        (None, "predict m nowhere -o out", "no photo or folder"),
        (None, "predict m data -o m", "not a folder"),
        (None, "predict m data -o data/masks", "own masks"),
        (None, "predict m data -o data/masks/new", "own masks"),
        (None, "predict m data -o data/images/out", "own images"),
        (
            lambda work: shutil.copytree(work / "data/images", work / "out"),
            "predict m data -o out",
            "not an earlier",
        ),
        (None, "predict starter data -o data", "other classes"),
        (None, "evaluate m data --report data/classes.txt", "is not a report"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(run, work, prepare, command, message):
    if prepare:
        prepare(work)
    before = contents(work)
    status, out, err = run(*command.split())
    assert status == 1 and out == "" and err.count("Error:") == 1 and message in err
    assert contents(work) == before


def test_the_report_stands_alone_and_names_stay_text(run, write_scenes, tmp_path):
    dataset = write_scenes(tmp_path / "data", 2, ["<b>x</b>", "[/red]:smile:", "天空"])
    scenebrush.train(dataset, "quick").save(tmp_path / "m")
    status, out, _ = run("evaluate", "m", "data", "--report", "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert status == 0 and all(name in out for name in dataset.classes.names)
    assert "<b>" not in page and "&lt;b&gt;x&lt;/b&gt;" in page and "天空" in page
    assert page.count("<svg") == 2 + 3 and page.count("<img") == 2 * 4
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_help_loads_neither_qt_nor_numba():
    check = "import sys, scenebrush_labeler.cli; sys.exit(bool({'PySide6', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_mask_that_fits_no_photo_is_named(run, work):
    (work / "data/masks/01.png").rename(work / "data/masks/01_mask.png")
    assert "01_mask.png" in run("evaluate", "m", "data")[2]


def test_the_same_seed_gives_the_same_file(run, work):
    for name in ("first", "second"):
        assert run("train", "data", "-o", name, "--preset", "quick")[0] == 0
    assert (work / "first").read_bytes() == (work / "second").read_bytes()
