import os
import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from PIL.PngImagePlugin import PngInfo

import scenebrush
from scenebrush import Cancelled, predict


def rewritten(action, folder):
    """The masks that `action` writes."""
    before = {path: path.stat().st_ino for path in folder.glob("*.png")}
    action()
    return sorted(path.stem for path in folder.glob("*.png") if path.stat().st_ino != before.get(path))


def test_an_interrupted_batch_does_only_the_rest(scene_model, photos, out):
    def cancel(stage, done, total):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        predict(scene_model, photos, out, cancel)
    there = len(list(out.glob("*.png")))
    masks, problems = done = predict(scene_model, photos, out)
    assert masks == [out / f"{seed}.png" for seed in range(4)] and not problems
    assert done.up_to_date == there >= 2


def test_only_what_is_outdated_is_done_again(scene_model, photos, out, scene, tmp_path):
    predict(scene_model, photos, out)
    times = (photos / "1.bmp").stat()
    PIL.Image.fromarray(scene(9)[0]).save(photos / "1.bmp")
    os.utime(photos / "1.bmp", ns=(times.st_atime_ns, times.st_mtime_ns))  # The same size and date.
    (photos / "2.bmp").touch()
    (out / "3.png").write_bytes((out / "3.png").read_bytes()[:-40])
    scene_model.save(tmp_path / "m")
    loaded = scenebrush.Model.load(tmp_path / "m")
    assert rewritten(lambda: predict(loaded, photos, out), out) == ["1", "3"]
    assert np.array_equal(PIL.Image.open(out / "1.png"), scene_model.label(scene(9)[0]))
    other = replace(scene_model, balance=scene_model.balance + np.float32([0, 0, 0.1]))
    assert rewritten(lambda: predict(other, photos, out), out) == ["0", "1", "2", "3"]


def test_another_photo_of_the_same_name_takes_the_mask_with_a_notice(scene_model, photos, out, tmp_path):
    assert not predict(scene_model, photos, out).notices
    (tmp_path / "other").mkdir()
    done = predict(scene_model, shutil.copy(photos / "1.bmp", tmp_path / "other/0.bmp"), out)
    assert done == ([out / "0.png"], []) and "another photo of its name" in done.notices[0]
    assert np.array_equal(PIL.Image.open(out / "0.png"), PIL.Image.open(out / "1.png"))


def test_moved_photos_are_still_the_same_photos(scene_model, photos, out, tmp_path):
    predict(scene_model, photos, out)
    masks, problems = predict(scene_model, photos.rename(tmp_path / "renamed"), out)
    assert len(masks) == 4 and not problems
    assert b"renamed" not in masks[0].read_bytes()
    (tmp_path / "both").mkdir()
    moved = [(tmp_path / name).rename(tmp_path / "both" / name) for name in ("renamed", "out")]
    assert predict(scene_model, *moved).up_to_date == 4


@pytest.mark.parametrize("tag", ["yes", "", "2:a:b:c:d", "1:a"])
def test_a_prediction_of_unknown_origin_is_made_again(scene_model, photos, out, tag):
    text = PngInfo()
    text.add_text("Scenebrush prediction", tag)
    out.mkdir()
    PIL.Image.new("L", (128, 96)).save(out / "0.png", pnginfo=text)
    assert rewritten(lambda: predict(scene_model, photos / "0.bmp", out), out) == ["0"]


@pytest.mark.parametrize("within", [".", "labels"])
def test_predictions_among_the_photos_do_not_become_photos(scene_model, photos, within):
    (photos / "sub").mkdir()
    for name in ("sub/a.bmp", "0.tif"):
        shutil.copy(photos / "0.bmp", photos / name)
    PIL.Image.open(photos / "0.bmp").save(photos / "1.png")  # A photo, though it has a namesake.
    before = scenebrush.Dataset.open(photos).photos
    assert len(before) == len(predict(scene_model, photos, photos / within)[0]) == 7
    assert scenebrush.Dataset.open(photos).photos == before
