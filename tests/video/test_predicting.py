import sys
from fractions import Fraction

import numpy as np
import PIL.Image
import pytest

import scenebrush
from scenebrush import Cancelled, ScenebrushError, predict
from scenebrush.prediction import footage
from scenebrush.video import Video, extract_frames, label_frames
from scenebrush.video.overlay import write_overlay
from scenebrush.video.reading import Frame
from scenebrush_labeler.cli import main


@pytest.fixture(autouse=True)
def short_spans(monkeypatch):
    monkeypatch.setattr(footage, "SPAN", 8)


@pytest.fixture
def images(pan):
    return [image for image, _ in pan(12, noise=8)]


@pytest.fixture
def folder(tmp_path, images):
    (tmp_path / "walk").mkdir()
    for number, image in enumerate(images):
        PIL.Image.fromarray(image).save(tmp_path / f"walk/f{number}.png")
    return tmp_path / "walk"


def pixels(files):
    return np.array([PIL.Image.open(file) for file in files])


def test_a_folder_of_frames_is_in_natural_order_and_needs_no_extra(scene_model, folder, images, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    masks, problems = predict(scene_model, folder, folder.parent / "out", frames=True)
    assert [mask.name for mask in masks] == [f"f{number}.png" for number in range(12)] and not problems
    assert np.array_equal(pixels(masks[:8]), list(label_frames(scene_model, images[:8])))
    (folder / "a.mp4").touch()
    with pytest.raises(ScenebrushError, match=r"\[video\]"):
        predict(scene_model, folder / "a.mp4", folder.parent / "out")


def test_a_changed_frame_outdates_those_after_it(scene_model, folder, images, tmp_path):
    predict(scene_model, folder, tmp_path / "out", frames=True)
    PIL.Image.fromarray(images[0]).save(folder / "f9.png")
    again = predict(scene_model, folder, tmp_path / "out", frames=True)
    assert again.up_to_date == 9
    assert np.array_equal(
        pixels(again[0]), pixels(predict(scene_model, folder, tmp_path / "new", frames=True)[0])
    )
    assert predict(scene_model, folder, tmp_path / "out").up_to_date == 0


@pytest.mark.parametrize("broken", [0, 7, 11])
def test_a_broken_frame_is_named_each_time_and_the_rest_are_done(scene_model, folder, tmp_path, broken):
    (folder / f"f{broken}.png").write_text("x")
    for up_to_date in (0, 11):
        masks, problems = done = predict(scene_model, folder, tmp_path / "out", frames=True)
        assert len(masks) == 11 and done.up_to_date == up_to_date
        assert len(problems) == 1 and f"f{broken}.png" in problems[0]


@pytest.mark.extra
def test_an_interrupted_video_resumes_to_the_same_masks(scene_model, film, pan, tmp_path):
    video = film("a.mp4", [image for image, _ in pan(22, noise=8)])

    def cancel(stage, done, total):
        if done == 10:
            raise Cancelled

    with pytest.raises(Cancelled):
        predict(scene_model, video, tmp_path / "out", cancel)
    resumed, whole = (predict(scene_model, video, tmp_path / name) for name in ("out", "whole"))
    assert resumed[0] == [tmp_path / f"out/a/{number:06}.png" for number in range(22)]
    assert resumed.up_to_date >= 10 and np.array_equal(pixels(resumed[0]), pixels(whole[0]))
    assert predict(scene_model, video, tmp_path / "out").up_to_date == 22


@pytest.mark.extra
def test_a_video_replaces_its_own_masks_and_no_other_videos(scene_model, film, images, tmp_path):
    out = tmp_path / "out"
    predict(scene_model, film("one/a.mp4", images), out)
    masks, problems = predict(scene_model, film("two/a.mp4", images[:3]), out)
    assert not masks and "another file of that name" in problems[0] and len(list(out.glob("a/*"))) == 12
    assert len(predict(scene_model, tmp_path / "two/a.mp4", out, replace=True)[0]) == 3
    predict(scene_model, tmp_path / "one/a.mp4", out, replace=True)
    masks, problems = predict(scene_model, film("one/a.mp4", images[4:9]), out)
    assert masks == sorted(out.glob("a/*")) and len(masks) == 5 and not problems
    PIL.Image.fromarray(images[0]).save(out / "a/000007.png")
    with pytest.raises(ScenebrushError, match="not an earlier prediction"):
        predict(scene_model, tmp_path / "one/a.mp4", out)


@pytest.mark.extra
def test_the_overlay_is_upright_in_time_and_in_the_classes_colours(scene_model, film, images, tmp_path):
    times, upright = [0, 40, 500, 540], [image[:95, :127] for image in images[:4]]
    stored = [np.ascontiguousarray(np.rot90(image)) for image in upright]
    video = film(
        "a.mov", stored, pixels="yuv444p", times=times, prepare=lambda it: it.set_display_rotation(-90)
    )
    done = predict(scene_model, video, tmp_path / "out", overlay=True)
    shown = list(Video(done.overlays[0]).frames())
    expected = (scene_model.classes.palette()[pixels(done[0])] + np.array(upright, float)) / 2
    assert [round(1000 * frame.seconds) for frame in shown] == times
    assert np.abs(np.array([frame.image[:72, :127] for frame in shown]) - expected[:, :72]).mean() < 6
    written = done.overlays[0].stat().st_mtime_ns
    assert (
        predict(scene_model, video, tmp_path / "out", overlay=True).overlays[0].stat().st_mtime_ns == written
    )


@pytest.mark.extra
def test_the_overlay_names_the_classes_seen_so_far(tmp_path):
    pytest.importorskip("av")
    classes = scenebrush.ClassList.named(["sky", "небо", "never seen"])
    grey, masks = np.full((240, 320, 3), 128, np.uint8), np.zeros((3, 240, 320), np.uint8)
    masks[1, :50] = 1
    labelled = [(Frame(number, number / 25, grey), mask) for number, mask in enumerate(masks)]
    write_overlay(tmp_path / "a.mp4", labelled, classes, Fraction(25), "")
    feet = np.array([frame.image[-16:] for frame in Video(tmp_path / "a.mp4").frames()], int)
    swatches = (np.abs(feet[..., None, :] - classes.palette()[:3]).max(axis=-1) < 40).sum(axis=(1, 2)) > 25
    assert swatches.tolist() == [[True, False, False], [True, True, False], [True, True, False]]


@pytest.mark.extra
def test_an_overlay_replaces_no_other_video(scene_model, film, folder, images, tmp_path):
    theirs = film("out/walk.overlay.mp4", images[:2])
    before = theirs.read_bytes()
    masks, problems = predict(scene_model, folder, tmp_path / "out", frames=True, overlay=True)
    assert len(masks) == 12 and "would be replaced" in problems[0] and theirs.read_bytes() == before
    theirs.unlink()
    assert predict(scene_model, folder, tmp_path / "out", frames=True, overlay=True).overlays == [theirs]
    assert Video(theirs).length == 12


@pytest.mark.extra
def test_the_command_names_broken_videos_and_does_the_rest(scene_model, film, images, tmp_path, capsys):
    scene_model.save(tmp_path / "m")
    film("in/good.mp4", images[:2])
    short = film("in/short.mp4", images, muxing={"movflags": "faststart"})
    short.write_bytes(short.read_bytes()[:-2000])
    (tmp_path / "in/empty.mp4").touch()
    for said in ("Wrote", "already up to date"):
        with pytest.raises(SystemExit, match="1"):
            main(["predict", *(str(tmp_path / name) for name in ("m", "in")), "-o", str(tmp_path / "out")])
        out, err = capsys.readouterr()
        assert said in out and err.count("Not done") == 2 and "short.mp4 is cut short" in err
    assert len(list(tmp_path.glob("out/good/*"))) == 2 and len(list(tmp_path.glob("out/short/*"))) > 5
    assert scenebrush.ClassList.read(tmp_path / "out/classes.txt").names == scene_model.classes.names


@pytest.mark.extra
def test_a_video_shares_its_folder_of_masks_with_nothing(scene_model, film, images, tmp_path):
    videos = [film(f"in/{name}", images[:1]) for name in ("a.mp4", "b.mp4", "b.mov", "masks.mp4")]
    extract_frames(videos[0], tmp_path / "in/a")
    masks, problems = predict(scene_model, [tmp_path / "in", *videos], tmp_path / "out")
    assert [mask.parent.name for mask in masks] == [
        "a",
        "a.mp4",
        "b.mp4",
        "b.mov",
        "masks.mp4",
    ] and not problems


def test_videos_among_photos_are_left_out_with_a_notice(scene_model, folder, tmp_path):
    (folder / "live.MOV").touch()
    done = predict(scene_model, folder, tmp_path / "out")
    assert len(done[0]) == 12 and not done[1] and "live.MOV" in done.notices[0]
