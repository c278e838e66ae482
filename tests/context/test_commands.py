import json
import shutil
from pathlib import Path

import pytest

from scenebrush import Project, read_image
from scenebrush.context import Tagger, tagged_photos


def test_train_and_classify(run, tagged_folder, write_views):
    assert run("context", "train", tagged_folder, "-o", "m")[:2] == (0, "Wrote m: 3 tags from 9 photos\n")
    write_views(Path("new"), ["left", "upright"], [7, 8])
    status, out, _ = run("context", "classify", "m", "new", "--json", "--temporal")
    records = json.loads(out)
    assert status == 0 and all(0.5 < record.pop("confidence") <= 1 for record in records)
    assert records == [{"file": "new/1.png", "tag": "left"}, {"file": "new/2.png", "tag": "upright"}]
    status, out, err = run("context", "classify", "m", "gone.jpg", "new/1.png")
    assert status == 1 and out.startswith("new/1.png\tleft\t") and "gone.jpg" in err


def tag_in_the_window(folder, tags, suggested=None):
    project = Project.open(folder)
    project.lock()
    project.tags, project.suggested_tags = tags, suggested or {}
    project.save_settings()
    project.unlock()


@pytest.mark.parametrize("within", ["", "images", "2024", "images/2024"])
@pytest.mark.parametrize("read_only", [False, True])
def test_training_uses_the_tags_given_in_the_window(run, write_views, within, read_only, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(Path("data").absolute()))
    write_views(Path("trip", within), ["left", "upright", "left"], range(3))
    prefix = "2024/" * within.endswith("2024")
    tags = {f"{prefix}1.png": "海辺", f"{prefix}2.png": "town", "deleted.png": "other"}
    with monkeypatch.context() as patch:
        patch.setattr("os.access", lambda *_: not read_only)
        tag_in_the_window("trip", tags, {f"{prefix}3.png": "town"})
    assert run("context", "train", "trip", "-o", "m")[:2] == (0, "Wrote m: 2 tags from 2 photos\n")
    assert set(Tagger.load("m").tags) == {"海辺", "town"}


def test_subfolders_stay_tags_after_a_visit_in_the_window(tagged_folder, tmp_path):
    folder = shutil.copytree(tagged_folder, tmp_path / "tags")
    before = tagged_photos(folder)
    tag_in_the_window(folder, {"left/1.png": "day", "left/2.png": "night"})
    assert tagged_photos(folder) == before


def test_training_replaces_only_a_tagging_model(run, tagged_folder, scene_model):
    scene_model.save("m")
    before = Path("m").read_bytes()
    status, _, err = run("context", "train", tagged_folder, "-o", "m")
    assert status == 1 and "would be replaced" in err and Path("m").read_bytes() == before
    assert "not a Scenebrush tagging model" in run("context", "classify", "m", tagged_folder)[2]


def test_search_draws_each_photo_and_can_be_saved(run, scenes, scene):
    for name in ("new/a.png", "new/a.jpg", "new/sub/a.png"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(scenes.photos[0], name)
    common = "new", "-o", "new/maps", "--json"
    status, out, _ = run("context", "search", scenes.root, *common, "--class", "ball", "--save", "m")
    records = json.loads(out)
    x, y = records[0]["inside"]
    assert status == 0 and scene(0)[1][y, x] == 2
    assert len({record["drawing"] for record in records}) == 3
    assert read_image(records[0]["drawing"]).shape[0] > 900
    assert run("context", "search", "m", *common)[:2] == (0, out)


def test_search_replaces_only_its_own_drawings(run, scenes):
    Path("points.csv").write_text("file,x,y\n00.png,60,50\n")
    shutil.copy(scenes.photos[0], "01.search.png")
    arguments = scenes.root, scenes.root, "-o", ".", "--class", "spot", "--points", "points.csv"
    status, out, err = run("context", "search", *arguments)
    assert status == 1 and "01.search.png is not an earlier drawing" in err and len(out.splitlines()) == 3
    assert "A corner is past two sides" in err
    assert Path("01.search.png").read_bytes() == scenes.photos[0].read_bytes()


@pytest.mark.parametrize("choice", [[], ["--class", "cat"]])
def test_search_lists_the_classes(run, scenes, choice):
    status, _, err = run("context", "search", scenes.root, scenes.root, "-o", "maps", *choice)
    assert status == 1 and "sky, grass, ball" in err and not Path("maps").exists()
